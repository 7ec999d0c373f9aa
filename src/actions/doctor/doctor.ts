import { openRepository, type Repository } from "../../git/repository.js";
import { errorText, UserError } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import { agentsToCheck, checkAgent } from "./check-agents.js";
import { checkCaches, checkNotes } from "./check-derived.js";
import { checkHooks } from "./check-hooks.js";
import { checkLog } from "./check-log.js";
import { checkRescue } from "./check-rescue.js";
import { checkLocks, checkVersions } from "./check-system.js";
import { asDone, type Checked, type CheckName, type Finding, type Observed } from "./finding.js";

export interface DoctorOptions {
  fix?: boolean;
  /** The path of bin/git-checkpoint.cjs, for hooks whose own has gone. */
  launcher?: string;
}

export interface DoctorReport {
  /** False while any problem remains. */
  ok: boolean;
  checks: { check: CheckName; summary: string }[];
  findings: Finding[];
}

type Check = (repo: Repository) => Checked | Promise<Checked>;

// One repair can uncover another fault, as when a mended ref leads to a missing commit.
const MAX_ROUNDS = 2;

/** Checks everything that the tool keeps, and with `fix` mends what can be mended. */
export async function doctor(
  repo: Repository,
  { fix = false, launcher }: DoctorOptions = {},
): Promise<DoctorReport> {
  // In the order of mending: a lock would stop a repair, and notes come from the log.
  const checks: [CheckName, Check][] = [
    ["versions", checkVersions],
    ["locks", checkLocks],
    ["log", checkLog],
    ["caches", checkCaches],
    ["notes", checkNotes],
    ["rescue", checkRescue],
    ["hooks", (current) => checkHooks(current, launcher)],
    ...agentsToCheck(repo).map((agent): [CheckName, Check] => [
      agent,
      (current) => checkAgent(current, agent),
    ]),
  ];
  const report: DoctorReport = { ok: true, checks: [], findings: [] };
  let current = await reopenQuietly(repo);
  for (const [check, run] of checks) {
    const add = (level: Finding["level"], { message, remedy }: Observed): void => {
      report.findings.push({ check, level, message, remedy });
    };
    let seen = await attempt(current, run);
    const tried = new Set<string>();
    for (let round = 0; fix && round < MAX_ROUNDS; round++) {
      const fresh = seen.found.filter(({ message }) => !tried.has(message));
      const fixes = unique(fresh.flatMap((found) => found.fix ?? []));
      if (fixes.length === 0) break;
      for (const { message } of fresh) tried.add(message);
      for (const mend of fixes) {
        try {
          await mend();
        } catch (error) {
          add("problem", failure("the repair failed", error));
        }
      }
      const before = seen.found;
      current = await reopenQuietly(repo);
      seen = await attempt(current, run);
      const left = new Set(seen.found.map(({ message }) => message));
      for (const { message, remedy } of before) {
        if (!left.has(message)) add("fixed", { message, remedy: asDone(remedy) });
      }
    }
    for (const found of seen.found) add(found.harmless ? "note" : "problem", found);
    report.checks.push({ check, summary: seen.summary });
  }
  return { ...report, ok: report.findings.every(({ level }) => level !== "problem") };
}

/** A repair may change the settings, and readers warn of the very damage that is being reported. */
function reopenQuietly({ layout, env, reporter }: Repository): Promise<Repository> {
  const quiet = { warn: () => undefined, progress: reporter.progress.bind(reporter) };
  return openRepository({ cwd: layout.cwd, env, reporter: quiet });
}

async function attempt(repo: Repository, run: Check): Promise<Checked> {
  try {
    return await run(repo);
  } catch (error) {
    return { summary: "", found: [failure("the check could not finish", error)] };
  }
}

function failure(what: string, error: unknown): Observed {
  const hint = error instanceof UserError ? error.hint : undefined;
  return {
    message: `${what}: ${errorText(error)}`,
    remedy: hint ?? "run 'git fsck' to learn more",
  };
}
