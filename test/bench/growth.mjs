// How four commands grow with what they are given. BENCH_SCALE=0.1 gives them a tenth as much.
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { importEntries, makeEntries, makeHistory, once, untrackedCase, words } from "./cases.mjs";
import { git, printTable, ROOT, run } from "./machine.mjs";
import { scaled } from "./memory.mjs";

const ROUNDS = 7;
const checkpoint = (...args) => ["git", "checkpoint", ...args];
const printRows = (rows) => printTable(["Measure", "Result"], rows);
const inMs = (...times) => `${times.map((ms) => ms.toFixed(0)).join(" / ")} ms`;

/** One conversation, each of whose saves has a finding and the same next step. */
export const conversationCase = (saves) =>
  once(`conversation-${saves}`, (dir) => {
    const [head] = makeHistory(dir, 1);
    const start = Date.now() - saves * 60_000;
    const entries = Array.from({ length: saves }, (_, at) => ({
      createdAt: new Date(start + at * 60_000).toISOString(),
      ...{ title: words(7), findings: [words(12)], next: ["Load-test it"] },
      ...{ git: { branch: "main", head }, conversations: [{ id: "auth" }] },
    }));
    importEntries(dir, entries);
    git(dir, "checkpoint", "render", "conversations");
  });

export function printConversation(against, interleave) {
  const sizes = [scaled(2000), scaled(200)];
  const steps = sizes.map(conversationCase).map(({ dir }) => () => {
    git(dir, "checkpoint", "-m", words(7), "--conversation", "auth");
    return run(dir, checkpoint("render", "conversations")).ms;
  });
  const [long, short] = interleave(steps, ROUNDS);
  const name = `\`render conversations\` after ${sizes[0]} saves, × after ${sizes[1]}`;
  printRows([[name, `${against(long / short, 2)}; ${inMs(long, short)}`]]);
}

export function printUntracked(against, interleave) {
  const count = scaled(50_000);
  const [crowded, empty] = [untrackedCase(count), untrackedCase(0)];
  const [save, plainSave, status] = interleave([
    () => run(crowded.dir, checkpoint("-m", "Timed")).ms,
    () => run(empty.dir, checkpoint("-m", "Timed")).ms,
    () => run(crowded.dir, ["git", "status", "-uall", "-s"]).ms,
  ]);
  const name = `What ${count} untracked files add to a \`save\`, × \`git status -uall\``;
  const added = save - plainSave;
  printRows([[name, `${against(added / status, 1.3)}; ${inMs(added, status)}`]]);
}

export function printFileHistory(against, interleave) {
  const count = scaled(10_000);
  const { dir } = once(`history-${count}`, (work) => {
    importEntries(work, [...makeEntries(count * 2, 2, makeHistory(work, count))]);
  });
  const path = "src/file7.ts";
  const [all, first, walk] = interleave(
    [
      () => run(dir, checkpoint("why", path)).ms,
      () => run(dir, checkpoint("why", path, "-n", "1")).ms,
      () => run(dir, ["git", "log", "--follow", "--format=%H", "--", path]).ms,
    ],
    ROUNDS,
  );
  const name = `\`why <path>\` on ${count} commits, × \`git log --follow\``;
  printRows([
    [name, `${against(all / walk, 1.6)}; ${inMs(all, walk)}`],
    ["Its first answer, as `why -n 1 <path>` gives it", inMs(first)],
  ]);
}

export function printBulkImport(against) {
  const count = scaled(100_000);
  const base = mkdtempSync(join(ROOT, "bulk-import-"));
  const [dir, copy, stream] = ["work", "copy", "stream"].map((name) => join(base, name));
  const { ms, mb } = importEntries(dir, makeEntries(count, 20, makeHistory(dir, scaled(10_000))));
  run(dir, ["sh", "-c", 'git fast-export refs/checkpoints/log >"$0"', stream]);
  git(ROOT, "init", "--quiet", copy);
  const bare = run(copy, ["sh", "-c", 'git fast-import --quiet <"$0"', stream]).ms;
  rmSync(base, { recursive: true });
  const name = `Import of ${count} entries`;
  printRows([
    [
      `${name}, × \`git fast-import\` of the same commits`,
      `${against(ms / bare, 3)}; ${inMs(ms, bare)}`,
    ],
    [`${name}, peak MB`, against(mb, 250)],
  ]);
}
