// Peak memory beside large entries and long responses. BENCH_SCALE=0.1 makes them a tenth the size.
import { createHash } from "node:crypto";
import { appendFileSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { authorNumber, cloneAs, makeHistory, RARE_WORD, words } from "./cases.mjs";
import { git, printTable, ROOT, run, runMeasured } from "./machine.mjs";

export const scaled = (count) => Math.ceil(count * Number(process.env.BENCH_SCALE ?? 1));

const MIB = 2 ** 20;
const LIMIT_MB = 250;

function rowFor(against, dir, name, args, input) {
  const { ms, mb, stdout } = runMeasured(dir, ["git", "checkpoint", ...args], input);
  if (args.includes(RARE_WORD) && !stdout.includes(RARE_WORD)) throw new Error(`${name} missed`);
  return [name, (ms / 1000).toFixed(1), against(mb, LIMIT_MB)];
}

/** `push` would refuse these entries, so they are put on the remote with git. */
function plantLargeEntries(remote, bytes) {
  const author = authorNumber(1);
  const ref = `refs/checkpoints/shared/${createHash("sha256").update(author.email).digest("hex").slice(0, 16)}`;
  const block = `${words(10_000)} `;
  const commits = Array.from({ length: 20 }, (_, at) => {
    const entry = JSON.stringify({
      ...{ format: 1, id: "k".repeat(14) + "klmno"[at % 5] + "klmno"[Math.floor(at / 5)] },
      ...{ kind: "snapshot", createdAt: new Date().toISOString(), author, title: `Large ${at}` },
      decisions: [block.repeat(Math.ceil(bytes / block.length)).slice(0, bytes)],
    });
    const header = `commit ${ref}\ncommitter ${author.name} <${author.email}> ${at} +0000\ndata 0\n`;
    return Buffer.from(`${header}M 100644 inline entry.json\ndata ${entry.length}\n${entry}\n`);
  });
  run(remote, ["git", "fast-import", "--quiet"], Buffer.concat(commits));
}

export function printLargeEntries(against) {
  const sizes = [scaled(15 * MIB), scaled(MIB - 1024)];
  const rows = sizes.flatMap((bytes) => {
    const base = mkdtempSync(join(ROOT, "large-entries-"));
    const [remote, dir] = [join(base, "remote"), join(base, "work")];
    makeHistory(remote, 1);
    cloneAs(remote, dir, authorNumber(0));
    git(dir, "checkpoint", "-m", `Saw a ${RARE_WORD}`, "--decision", words(9));
    // The remote's git runs on this machine, and its search for deltas is no part of our cost.
    git(remote, "config", "core.bigFileThreshold", "512k");
    git(dir, "config", "checkpoint.timeout", "600");
    plantLargeEntries(remote, bytes);
    const start = { session_id: "next", cwd: dir, hook_event_name: "SessionStart" };
    return [
      [["pull"]],
      [["log"]],
      [["hook", "start", "--agent", "claude"], JSON.stringify(start)],
      [["status"]],
      [["search", RARE_WORD]],
      [["decisions"]],
    ].map(([args, input]) => [
      `${(bytes / MIB).toFixed(1)} MiB`,
      ...rowFor(against, dir, `\`${args.join(" ")}\``, args, input),
    ]);
  });
  printTable(["Each of a teammate's twenty entries", "Command", "Seconds", "Peak MB"], rows);
}

/** Each gives some text of a response, by its number. */
const RESPONSES = {
  Prose: () => `${words(10_000)}\n`,
  "No word twice": (at) => Array.from({ length: 10_000 }, (_, n) => `quok${at}é${n} `).join(""),
  "No spaces": () => "形態素解析".repeat(5000),
};

export function printLongResponses(against) {
  const rows = Object.entries(RESPONSES).flatMap(([kind, textAt]) => {
    const base = mkdtempSync(join(ROOT, "long-response-"));
    const [dir, file] = [join(base, "work"), join(base, "response.md")];
    makeHistory(dir, 1);
    for (let at = 0; at < 3; at++) git(dir, "checkpoint", "-m", words(5));
    writeFileSync(file, "");
    for (let at = 0, left = scaled(64 * MIB) - 100; ; at++) {
      const bytes = Buffer.from(textAt(at));
      if ((left -= bytes.length) < 0) break;
      appendFileSync(file, bytes);
    }
    appendFileSync(file, ` ${RARE_WORD}\n`);
    return [
      ["`save`", ["-m", "Long", "--response-file", file]],
      ["The next `save`", ["-m", "Short"]],
      ["`search`", ["search", RARE_WORD]],
      ["`search --any`", ["search", "--any", RARE_WORD, "wombat"]],
    ].map(([name, args]) => [kind, ...rowFor(against, dir, name, args)]);
  });
  const size = `A response of ${(scaled(64 * MIB) / MIB).toFixed(0)} MiB`;
  printTable([size, "Command", "Seconds", "Peak MB"], rows);
}
