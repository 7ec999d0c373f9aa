import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { authorNumber, importEntries, once, START, words } from "./cases.mjs";
import { git, printTable, ROOT, run, runMeasured } from "./machine.mjs";

const CHECKPOINTS = Number(process.env.BENCH_TIMELINE ?? 5000);
const PER_BRANCH = 20;
const AT_ONCE = 5;
const AUTHORS = 7;

/** Five branches are open at a time, and each is merged and deleted after twenty checkpoints. */
function timelineCase() {
  return once(`timeline-${CHECKPOINTS}`, (dir) => {
    const stream = [];
    const commit = (branch, time, subject, links = "") =>
      stream.push(
        `commit refs/heads/${branch}\nmark :${stream.length + 1}\ncommitter A. Developer <dev@example.com> ${time} +0000\ndata ${subject.length}\n${subject}\n${links}`,
      );
    let main = commit("main", START, "Start");
    const open = [];
    const entries = Array.from({ length: CHECKPOINTS }, (_, at) => {
      const time = START + Math.floor(at / 16) * 86_400 + 32_400 + (at % 16) * 1800;
      const slot = (at * at + (at >> 2)) % AT_ONCE;
      const branch = (open[slot] ??= {
        name: `feature/${words(1)}-${at}`,
        saves: 0,
        base: main,
        first: at,
      });
      const mark = commit(branch.name, time, words(5), branch.saves ? "" : `from :${main}\n`);
      if (++branch.saves === PER_BRANCH) {
        main = commit("main", time + 600, `Merge branch '${branch.name}'`, `merge :${mark}\n`);
        open[slot] = undefined;
      }
      return { time, mark, branch };
    });
    git(ROOT, "init", "--quiet", dir);
    run(dir, ["git", "fast-import", "--quiet", "--export-marks=.git/marks"], stream.join(""));
    const hashes = new Map(
      readFileSync(join(dir, ".git/marks"), "utf8")
        .split("\n")
        .map((line) => line.split(" ")),
    );
    const merged = git(dir, "branch", "--merged", "main", "--format=%(refname:short)", "feature/*");
    git(dir, "branch", "--quiet", "-D", ...merged.trim().split("\n"));
    const dateOf = (seconds) => new Date(seconds * 1000).toISOString();
    importEntries(
      dir,
      entries.map(({ time, mark, branch: { name, base, first } }, at) => ({
        createdAt: dateOf(time),
        author: authorNumber(first % AUTHORS),
        title: words(6),
        status: words(4),
        findings: [words(12), words(12)],
        decisions: at % 6 === 0 ? [words(14)] : [],
        next: [words(9)],
        git: {
          branch: name,
          head: hashes.get(`:${mark}`),
          ownHead: true,
          cut: {
            from: "main",
            commit: hashes.get(`:${base}`),
            at: dateOf(entries[first].time - 60),
          },
        },
      })),
    );
  });
}

export function printTimeline(interleave) {
  const { dir } = timelineCase();
  const command = ["git", "checkpoint", "render", "timeline"];
  const steps = [[process.execPath, "-e", "0"], command].map((words) => () => run(dir, words).ms);
  const [node, ms] = interleave(steps, 3);
  const { size } = statSync(join(dir, "checkpoint-timeline.html"));
  printTable(
    ["Checkpoints", "`render timeline`, ms", "× `node -e 0`", "Page MB (≤ 5)", "Peak MB"],
    [
      [
        CHECKPOINTS,
        ms.toFixed(0),
        (ms / node).toFixed(0),
        (size / 1e6).toFixed(2),
        runMeasured(dir, command).mb.toFixed(0),
      ],
    ],
  );
}
