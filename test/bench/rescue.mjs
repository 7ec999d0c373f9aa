// The rescue store under many saves of one growing file, and the hook that precedes each request.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { git, median, printTable, ROOT, run } from "./machine.mjs";

const SAVES = Number(process.env.BENCH_SAVES ?? 500);
// The command of another build, such as the last release's, to make the same saves beside ours.
const BASELINE = process.env.BENCH_BASELINE;
const BARE_NODE = [process.execPath, "-e", "0"];

/** Text that compresses badly, so that only deltas can keep the store small. */
const linesOf = (seed, outputLength) =>
  createHash("shake256", { outputLength }).update(seed).digest("base64").replace(/.{76}/g, "$&\n");

function repositoryWithLog() {
  const dir = fs.mkdtempSync(join(ROOT, "rescue-"));
  git(dir, "init", "--quiet");
  git(dir, "config", "gc.autoDetach", "true");
  fs.writeFileSync(join(dir, "data.txt"), linesOf("start", 750_000));
  git(dir, "add", "data.txt");
  git(dir, "commit", "--quiet", "-m", "Start");
  return dir;
}

function megabytesIn(dir) {
  const store = join(dir, ".git/checkpoint/rescue");
  try {
    const names = fs.readdirSync(store, { recursive: true });
    return names.reduce((sum, name) => sum + fs.statSync(join(store, name)).blocks * 512, 0) / 1e6;
  } catch (error) {
    // A compaction removed a file while we counted.
    if (error.code !== "ENOENT" || !fs.existsSync(store)) throw error;
    return megabytesIn(dir);
  }
}

function saveLine(dir, command, at) {
  fs.appendFileSync(join(dir, "data.txt"), linesOf(`line ${at}`, 57));
  return run(dir, [...command, "-m", `Line ${at}`]).ms;
}

function waitForCompaction(dir) {
  const state = join(dir, ".git/checkpoint/rescue/measured");
  for (let waits = 0; fs.readFileSync(state, "utf8").includes("compacting"); waits++) {
    if (waits === 600) throw new Error("the compaction did not finish");
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
  }
}

function promptRatio(dir, rounds) {
  const payload = {
    session_id: "one",
    cwd: dir,
    hook_event_name: "UserPromptSubmit",
    prompt: "Go",
  };
  const hook = ["git", "checkpoint", "hook", "prompt", "--agent", "claude"];
  const tip = git(dir, "rev-parse", "refs/checkpoints/log");
  const times = Array.from({ length: rounds + 3 }, () => [
    run(ROOT, BARE_NODE).ms,
    run(dir, hook, JSON.stringify(payload)).ms,
  ]).slice(3);
  if (git(dir, "rev-parse", "refs/checkpoints/log") !== tip) throw new Error("the hook saved");
  run(dir, ["git", "checkpoint", "rewind", "--dry-run"]);
  return median(times.map(([, ms]) => ms)) / median(times.map(([ms]) => ms));
}

/** `against` words a figure with its limit. */
export function printRescue(against, rounds) {
  const [ours, theirs] = [repositoryWithLog(), BASELINE && repositoryWithLog()];
  const [node, save, baseline] = [[], [], []];
  let [peak, last] = [0, 0];
  for (let at = 0; at < SAVES; at++) {
    node.push(run(ROOT, BARE_NODE).ms);
    if (theirs) baseline.push(saveLine(theirs, [BASELINE], at));
    save.push(saveLine(ours, ["git-checkpoint"], at));
    peak = Math.max(peak, (last = megabytesIn(ours)));
  }
  waitForCompaction(ours);
  const rows = [
    [`The store right after ${SAVES} saves that each add a line to 1 MB, in MB`, against(last, 30)],
    ["The most that it took after any of them, in MB", peak.toFixed(1)],
    ["One of those saves, × `node -e 0`", (median(save) / median(node)).toFixed(2)],
    ["The prompt hook when nothing changed, × `node -e 0`", against(promptRatio(ours, rounds), 2)],
  ];
  if (theirs) {
    rows.push(
      ["One of those saves, × the baseline's", against(median(save) / median(baseline), 1)],
      ["The baseline's store, in MB", megabytesIn(theirs).toFixed(0)],
    );
  }
  printTable(["Measure", "Result"], rows);
}
