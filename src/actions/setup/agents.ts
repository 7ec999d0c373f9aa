import { projectSetUp } from "../../agents/settings/project.js";
import { posix } from "node:path";
import { AGENTS, isAgentName, type AgentName } from "../../agents/list.js";
import { eventsOf } from "../../agents/settings/hooks.js";
import { BadSettings } from "../../agents/settings/jsonc.js";
import { SKILL_NAME } from "../../agents/skill.js";
import type { Repository } from "../../git/repository.js";
import { cannot, UsageError, UserError } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import { inspectAgent, planAgentHooks, planAgentHooksRemoval } from "./agent-files.js";
import { planSkill, planSkillRemoval, type InstalledAgent } from "./agent-files.js";
import { Plan, type SetupChange } from "./plan.js";
import { readReceipt, removeFolders, removeReceipt, scrubReceipts } from "./receipt.js";

export type { InstalledAgent };

export interface AgentSetupOptions {
  dryRun?: boolean;
}

export interface AgentSetup {
  /** Paths are from the top of the work tree. */
  changes: (SetupChange & { action: "created" | "updated" | "removed" })[];
  /** What the user must still do. */
  todo: string[];
  /** Files that were left alone, and why. */
  problems: { message: string; hint: string }[];
  /** Files that should stay out of commits. */
  personalFiles: string[];
}

interface Run {
  repo: Repository;
  dryRun: boolean;
  result: AgentSetup;
}

const skillPath = (agent: AgentName): string =>
  `${projectSetUp(agent).skills}/${SKILL_NAME}/SKILL.md`;

/** Adds our hooks to an agent's settings for this worktree, and the skill. Twice changes nothing. */
export async function installAgent(
  repo: Repository,
  agent: string,
  { dryRun = false }: AgentSetupOptions = {},
): Promise<AgentSetup> {
  if (!isAgentName(agent)) {
    throw new UsageError(`'${agent}' is not a known agent`, {
      hint: `use one of: ${AGENTS.join(", ")}`,
    });
  }
  if (!repo.layout.workTree && !repo.layout.standalone) {
    throw new UserError("there is no work tree for an agent to work in", {
      hint: "run this in a checkout",
    });
  }
  const run = startRun(repo, dryRun);
  const { result } = run;
  const { hooks, todo, personal = [] } = projectSetUp(agent);
  const [path] = hooks.files;
  if (!(await changeFile(run, path, (plan) => planAgentHooks(plan, path, agent)))) return result;
  if (result.changes.length > 0) result.todo.push(todo);
  result.personalFiles.push(...personal);
  await changeFile(run, skillPath(agent), planSkill);
  return result;
}

/** Removes our hooks and skills, and nothing else, from every agent's files in this worktree. */
export async function uninstallAgents(
  repo: Repository,
  { dryRun = false }: AgentSetupOptions = {},
): Promise<AgentSetup> {
  const run = startRun(repo, dryRun);
  for (const agent of AGENTS) {
    for (const path of projectSetUp(agent).hooks.files) {
      await changeFile(run, path, (plan) => planAgentHooksRemoval(plan, path, agent));
    }
  }
  const skills = unique(AGENTS.map(skillPath));
  for (const path of skills) await changeFile(run, path, planSkillRemoval);
  if (dryRun) return run.result;
  const { folders } = readReceipt(repo, "worktree");
  removeFolders(repo, "worktree", [...folders, ...skills.map((path) => posix.dirname(path))]);
  if (run.result.problems.length === 0) removeReceipt(repo, "worktree");
  return run.result;
}

/** The agents that call us in this worktree. */
export function inspectAgents(repo: Repository): InstalledAgent[] {
  return AGENTS.map((agent) => inspectAgent(repo, agent)).filter(
    ({ agent, missing }) => missing.length < eventsOf(agent).length,
  );
}

function startRun(repo: Repository, dryRun: boolean): Run {
  if (!dryRun) scrubReceipts(repo);
  return { repo, dryRun, result: { changes: [], todo: [], problems: [], personalFiles: [] } };
}

/** Each file has a plan of its own, so that trouble with one leaves the others their turn. */
async function changeFile(
  { repo, dryRun, result }: Run,
  path: string,
  planFile: (plan: Plan, path: string) => Promise<void>,
): Promise<boolean> {
  const plan = new Plan(repo, "worktree");
  try {
    await planFile(plan, path);
    if (!dryRun) await plan.apply();
    result.changes.push(...(plan.changes as AgentSetup["changes"]));
    return true;
  } catch (error) {
    const { message, hint = "correct it and try again" } =
      error instanceof BadSettings
        ? new UserError(`'${path}' ${error.message}, so it was left alone`)
        : cannot(`update '${path}'`, error);
    result.problems.push({ message, hint });
    return false;
  } finally {
    result.todo.push(...plan.tasks.map(({ message }) => message));
  }
}
