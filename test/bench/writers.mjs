// Many saves at once in one repository, against the same saves one after another.
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { git, median, printTable, ROOT, run } from "./machine.mjs";

const WRITERS = Number(process.env.BENCH_WRITERS ?? 128);
const ROUNDS = 3;

/** Runs some saves in a new repository. The shell's `separator` says whether they overlap. */
function saveMany(count, separator) {
  const dir = mkdtempSync(join(ROOT, "writers-"));
  git(dir, "init", "--quiet");
  git(dir, "commit", "--quiet", "--allow-empty", "-m", "Start");
  writeFileSync(join(dir, "work.txt"), "Unfinished\n");
  run(dir, ["git", "checkpoint", "-m", "First"]);
  const looseObjects = () => parseInt(git(dir, "count-objects"));
  const before = looseObjects();
  const saves = Array.from({ length: count }, (_, at) => `git checkpoint -m ${at} ${separator} `);
  const { ms } = run(dir, ["sh", "-c", `${saves.join("")}wait`]);
  const saved = Number(git(dir, "rev-list", "--count", "refs/checkpoints/log")) - 1;
  if (saved !== count) throw new Error(`only ${saved} of ${count} saves finished`);
  return { ms, objects: (looseObjects() - before) / count };
}

/** `against` words a figure with its limit. */
export function printWriters(against) {
  const rounds = Array.from({ length: ROUNDS }, () => ({
    inTurn: saveMany(WRITERS, ";"),
    atOnce: saveMany(WRITERS, "&"),
  }));
  const ratio = median(rounds.map(({ inTurn, atOnce }) => atOnce.ms / inTurn.ms));
  const objects = median(rounds.map(({ atOnce }) => atOnce.objects));
  const twice = saveMany(2 * WRITERS, "&");
  printTable(
    ["Measure", "Result"],
    [
      [`${WRITERS} saves at once, × the same saves in turn`, against(ratio, 1.2)],
      ["Loose objects for each of them", against(objects, 10)],
      [
        `${2 * WRITERS} saves at once`,
        `All finish in ${(twice.ms / 1000).toFixed(1)} s, with ${twice.objects.toFixed(1)} objects each`,
      ],
    ],
  );
}
