// Times the installed command as whole processes. Arguments choose rows: `npm run bench -- save log`.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { inForceCase, sessionCases } from "./brief-cases.mjs";
import { bigPackCase, importedCase, logCase, wideTreeCase } from "./cases.mjs";
import { COMMANDS } from "./commands.mjs";
import { printBulkImport, printConversation, printFileHistory, printUntracked } from "./growth.mjs";
import * as machine from "./machine.mjs";
import { printLargeEntries, printLongResponses, scaled } from "./memory.mjs";
import { printRescue } from "./rescue.mjs";
import { TEAM_COMMANDS, teamCase } from "./team-case.mjs";
import { printTimeline } from "./timeline.mjs";
import { printWriters } from "./writers.mjs";

const { median, printTable, ROOT, run, runMeasured } = machine;
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 21);
const WARM_UP = 3;
const BARE_NODE = [process.execPath, "-e", "0"];
const SAVE = ["git", "checkpoint", "-m", "Timed"];

const wanted = (name) =>
  process.argv.length === 2 || process.argv.slice(2).some((word) => name.includes(word));
const against = (ratio, limit) =>
  `${ratio.toFixed(2)} (≤ ${limit})${ratio > limit ? " **misses**" : ""}`;
const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;

/** The median time of each step. Rounds interleave, so that a slow spell hits all alike. */
function interleave(steps, rounds = ROUNDS) {
  const times = Array.from({ length: WARM_UP + rounds }, () => steps.map((step) => step()));
  return steps.map((_, at) => median(times.slice(WARM_UP).map((round) => round[at])));
}

function timeCommand({ name, limits, setUp, before, command, input, less }, cases) {
  const once = (each, runner, words = command(each)) => (
    before?.(each),
    runner(each.dir, words, input?.(each))
  );
  for (const each of cases) setUp?.(each);
  const [node, small, ...large] = interleave([
    () => run(ROOT, BARE_NODE).ms,
    ...cases.map((each) => () => once(each, run).ms - (less ? once(each, run, less).ms : 0)),
  ]);
  const mb = Math.max(...cases.map((each) => once(each, runMeasured).mb));
  const growth = large.map((ms) => against(ms / small, limits[1]));
  return [
    `\`${name}\``,
    `${small.toFixed(0)} / ${node.toFixed(0)}`,
    against(small / node, limits[0]),
    ...growth,
    mb.toFixed(0),
  ];
}

function otherFigures(large) {
  rmSync(join(large.dir, ".git/checkpoint/index"), { recursive: true, force: true });
  const cold = runMeasured(large.dir, ["git", "checkpoint", "log", "-n", "1"]);
  const besideStatus = ({ dir }) => {
    const [save, status] = interleave(
      [() => run(dir, SAVE).ms, () => run(dir, ["git", "status", "-uall", "-s"]).ms],
      7,
    );
    return `${save.toFixed(0)} ms; \`git status -uall\` takes ${status.toFixed(0)} ms`;
  };
  const pack = bigPackCase();
  const [node, save] = interleave([() => run(ROOT, BARE_NODE).ms, () => run(pack.dir, SAVE).ms]);
  return [
    ["Cold index build for 100,000 entries", `${seconds(cold.ms)}, ${cold.mb.toFixed(0)} MB`],
    ["Bytes for each entry after `git gc`, notes included", large.bytesPerEntry.toFixed(0)],
    [
      "`save` beside a 500 MB pack",
      `${(save / node).toFixed(2)} × \`node -e 0\`, ${runMeasured(pack.dir, SAVE).mb.toFixed(0)} MB`,
    ],
    ["`save` among 100,000 tracked files", besideStatus(wideTreeCase())],
  ];
}

function peerFigures() {
  if (!machine.isInstalled("ml")) return [["mulch", "not on PATH"]];
  const dir = join(ROOT, `mulch-${Date.now()}`);
  machine.git(ROOT, "init", "--quiet", dir);
  for (const words of [["init"], ["add", "notes"]]) run(dir, ["ml", ...words]);
  let serial = 0;
  const commands = {
    record: () => ["ml", "record", "notes", "--type", "convention", `Step ${serial++}`],
    prime: () => ["ml", "prime"],
    search: () => ["ml", "search", "Step"],
  };
  const steps = Object.values(commands).map((command) => () => run(dir, command()).ms);
  const [node, ...times] = interleave([() => run(ROOT, BARE_NODE).ms, ...steps], 7);
  return Object.keys(commands).map((name, at) => [
    `mulch's \`ml ${name}\`, up to 10 records`,
    `${(times[at] / node).toFixed(1)} × \`node -e 0\``,
  ]);
}

/** The brief of an agent that died, from the command and from the next agent's start hook. */
function printSessions() {
  const rows = Array.from(sessionCases(), ({ name, dir }) => {
    const payload = JSON.stringify({
      session_id: "next",
      cwd: dir,
      hook_event_name: "SessionStart",
      source: "startup",
    });
    const steps = [
      [["git", "checkpoint", "resume"]],
      [["git", "checkpoint", "hook", "start", "--agent", "claude"], payload],
    ];
    for (const step of steps) {
      if (!run(dir, ...step).stdout.includes("Under way: Fix the last fault"))
        throw new Error(`${name}: the brief lacks the request`);
    }
    const [node, ...times] = interleave([
      () => run(ROOT, BARE_NODE).ms,
      ...steps.map((step) => () => run(dir, ...step).ms),
    ]);
    const mb = Math.max(...steps.map((step) => runMeasured(dir, ...step).mb));
    return [name, ...times.map((ms) => against(ms / node, 4)), mb.toFixed(0)];
  });
  printTable(["On disk", "`resume`, × `node -e 0`", "Start hook, × `node -e 0`", "Peak MB"], rows);
}

function printInForce() {
  const cases = [
    inForceCase("few-decisions", { count: 10, decisions: 5, branches: 4 }),
    inForceCase("many-decisions", { count: 100_000, decisions: 3000, branches: 2000 }),
  ];
  const rows = [["resume"], ["decisions", "-n", "50"]].map((words) =>
    timeCommand(
      { name: words.join(" "), limits: [3, 1.5], command: () => ["git", "checkpoint", ...words] },
      cases,
    ),
  );
  printTable(
    [
      "Command",
      "ms / `node -e 0`",
      "10 entries, × `node -e 0`",
      "3,000 decisions, × that",
      "Peak MB",
    ],
    rows,
  );
}

function printTeam() {
  const count = Number(process.env.BENCH_ENTRIES ?? 100_000);
  const { dir } = teamCase(`team-of-${count}`, { count, authors: 20 });
  const rows = TEAM_COMMANDS.map(({ name, words, before }) => {
    const command = ["git", "checkpoint", ...words];
    const [node, ms] = interleave([
      () => run(ROOT, BARE_NODE).ms,
      () => (before?.(dir), run(dir, command).ms),
    ]);
    const { mb } = runMeasured(dir, command);
    return [name, `${ms.toFixed(0)} / ${node.toFixed(0)}`, against(ms / node, 4), mb.toFixed(0)];
  });
  printTable(["Command", "ms / `node -e 0`", `${count} entries, × \`node -e 0\``, "Peak MB"], rows);
}

function printCommands() {
  const rows = COMMANDS.filter(({ name }) => wanted(name));
  if (rows.length === 0 && !wanted("other")) return;
  const big = { count: 100_000, authors: 20, commits: 10_000 };
  const large = logCase("large", big);
  const team = logCase("team", { ...big, pulled: true });
  rmSync(join(ROOT, "small.json"), { force: true });
  const small = logCase("small", { count: 10, authors: 2, commits: 10 });
  printTable(
    [
      "Command",
      "ms / `node -e 0`",
      "10 entries, × `node -e 0`",
      "100,000 in one log, × that",
      "100,000 in 20 refs, × that",
      "Peak MB",
    ],
    rows.map((row) => timeCommand(row, [small, large, team])),
  );
  if (wanted("other"))
    printTable(["Measure", "Result"], [...otherFigures(large), ...peerFigures()]);
}

function printMillion() {
  const count = scaled(1_000_000);
  const huge = importedCase(count, scaled(10_000));
  rmSync(join(ROOT, "imported-10.json"), { force: true });
  const cases = [importedCase(10, 10), huge];
  const rows = COMMANDS.filter(({ atMillion }) => atMillion).map((row) => {
    const [name, , , ...rest] = timeCommand({ ...row, limits: [Infinity, row.atMillion] }, cases);
    return [name, ...rest];
  });
  printTable(["Command", `${count} entries, × 10 entries`, "Peak MB"], rows);
  const { ms, mb } = huge.imported;
  printTable(["Import", "Time", "Peak MB"], [[`${count} entries`, seconds(ms), against(mb, 250)]]);
}

try {
  machine.installPackage();
  console.log(`${machine.describeMachine()}; medians of ${ROUNDS} interleaved runs\n`);
  printCommands();
  if (wanted("million")) printMillion();
  if (wanted("team")) printTeam();
  if (wanted("timeline")) printTimeline(interleave);
  if (wanted("rescue")) printRescue(against, ROUNDS);
  if (wanted("writers")) printWriters(against);
  if (wanted("in-force")) printInForce();
  if (wanted("large-entries")) printLargeEntries(against);
  if (wanted("long-response")) printLongResponses(against);
  if (wanted("conversation")) printConversation(against, interleave);
  if (wanted("untracked")) printUntracked(against, interleave);
  if (wanted("file-history")) printFileHistory(against, interleave);
  if (wanted("bulk-import")) printBulkImport(against);
  // These leave sessions in the home folder, which the other cases must not find.
  if (wanted("sessions")) printSessions();
} finally {
  if (!process.env.BENCH_DIR) rmSync(ROOT, { recursive: true, force: true });
}
