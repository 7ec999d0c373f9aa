import { resolve } from "node:path";
import { agentNamed, AGENTS, isAgentName } from "../../agents/list.js";
import { MCP_NAME } from "../../agents/set-up.js";
import { BadSettings } from "../../agents/settings/jsonc.js";
import { namesOf, type Addition } from "../../agents/settings/values.js";
import { openRepository, type Repository } from "../../git/repository.js";
import { cannot, UsageError, UserError } from "../../support/errors.js";
import { groupBy, unique, uniqueBy } from "../../support/lists.js";
import { planSettings, planSettingsUndo } from "./agent-settings.js";
import { mainWorktree, siteOf, type Site } from "./agent-site.js";
import { conflicts, fileOf, inspectAgent, lackingSettings } from "./inspect-agents.js";
import { ownFiles, planOwnFile, planOwnFileRemoval, skillFolder } from "./own-files.js";
import { Plan, type SetupChange } from "./plan.js";
import { addToReceipt, hasReceipt, readReceipt, removeFolders } from "./receipt.js";
import { removeReceipt, scrubReceipts } from "./receipt.js";

export { inspectAgents, type InstalledAgent } from "./inspect-agents.js";

export interface AgentSetupOptions {
  dryRun?: boolean;
  /** The user's own settings, which serve every repository where `init` has run. */
  global?: boolean;
}

export interface AgentSetup {
  /** Paths are from the top of the work tree, or absolute outside it. */
  changes: (SetupChange & { action: "created" | "updated" | "removed" })[];
  /** What the user must still do. */
  todo: string[];
  /** Files that were left alone, and why. */
  problems: { message: string; hint: string }[];
  /** Files that should stay out of commits. */
  personalFiles: string[];
}

interface Run {
  site: Site;
  dryRun: boolean;
  result: AgentSetup;
}

/** Gives an agent our hooks, MCP server, rules and skill. Twice changes nothing. */
export async function installAgent(
  repo: Repository,
  agent: string,
  options: AgentSetupOptions = {},
): Promise<AgentSetup> {
  if (!isAgentName(agent)) {
    throw new UsageError(`'${agent}' is not a known agent`, {
      hint: `use one of: ${AGENTS.join(", ")}`,
    });
  }
  if (!options.global && !repo.layout.workTree && !repo.layout.standalone) {
    throw new UserError("there is no work tree for an agent to work in", {
      hint: "run this in a checkout",
    });
  }
  const run = startRun(repo, options);
  const { site, result } = run;
  const setUp = agentNamed(agent).setUp(site.target);
  const { hooks, plugin } = setUp;
  const lacking = groupBy(lackingSettings(site, agent), (setting) => fileOf(site, setting));
  // Nothing else is written for an agent that cannot be made to call us.
  if (plugin && !(await changeFile(run, plugin.path, planOwnFile, plugin))) return result;
  if (hooks) {
    const [path] = hooks.files;
    const file = { path, agent, hasHooks: true, parts: lacking.get(path) ?? [] };
    lacking.delete(path);
    const hooksSite = (hooks.mainWorktreeOnly && (await mainSite(site))) || site;
    if (!(await changeFile(run, path, planSettings, file, hooksSite))) return result;
    if (hooksSite !== site && result.changes.length > 0 && !run.dryRun) {
      const { inMain = [] } = readReceipt(repo, site.scope);
      await addToReceipt(repo, site.scope, { inMain: unique([...inMain, agent]) });
    }
  }
  for (const [path, parts] of lacking) {
    await changeFile(run, path, planSettings, { path, agent, hasHooks: false, parts });
  }
  result.todo.push(...conflicts(site, agent).map(({ message, remedy }) => `${message}; ${remedy}`));
  if (result.changes.length > 0) result.todo.push(setUp.todo);
  if (!options.global) result.personalFiles.push(...(setUp.personal ?? []));
  for (const file of ownFiles(setUp)) await changeFile(run, file.path, planOwnFile, file);
  return result;
}

/** Removes what `installAgent` added, and nothing else, from every agent's files. */
export async function uninstallAgents(
  repo: Repository,
  options: AgentSetupOptions = {},
): Promise<AgentSetup> {
  const run = startRun(repo, options);
  const { site, result } = run;
  const { scope, target } = site;
  const { added = [], inMain = [], folders } = readReceipt(repo, scope);
  const main = inMain.length > 0 ? await mainSite(site) : undefined;
  const left = groupBy(hasReceipt(repo, scope) ? added : presumed(site), ({ path }) => path);
  for (const agent of AGENTS) {
    const { hooks, settings = [] } = agentNamed(agent).setUp(target);
    const hookFiles: readonly string[] = hooks?.files ?? [];
    const others = settings.flatMap(({ files }) => files).filter((path) => left.has(path));
    for (const path of unique([...hookFiles, ...others])) {
      const file = { path, agent, hasHooks: hookFiles.includes(path), parts: left.get(path) ?? [] };
      left.delete(path);
      await changeFile(run, path, planSettingsUndo, file);
      if (main && file.hasHooks && inMain.includes(agent)) {
        await changeFile(run, path, planSettingsUndo, { ...file, parts: [] }, main);
      }
    }
  }
  const setUps = AGENTS.map((agent) => agentNamed(agent).setUp(target));
  const files = setUps.flatMap((setUp) => [setUp.plugin ?? [], ownFiles(setUp)].flat());
  for (const file of uniqueBy(files, ({ path }) => path)) {
    await changeFile(run, file.path, planOwnFileRemoval, file);
  }
  if (run.dryRun) return result;
  if (result.problems.length === 0) removeReceipt(repo, scope);
  removeFolders(repo, scope, [...folders, ...setUps.map(skillFolder)]);
  if (main) removeFolders(main.repo, scope, readReceipt(main.repo, scope).folders);
  return result;
}

/**
 * What `init` must have added, for a fresh checkout that has no receipt. A server that was registered
 * by hand looks the same, so this is presumed only beside a whole set of our hooks. A setting that
 * does not name us, such as OpenCode's `$schema`, was most likely there before.
 */
function presumed(site: Site): (Addition & { path: string })[] {
  const whole = AGENTS.filter((agent) => inspectAgent(site, agent)?.missing.length === 0);
  return whole
    .flatMap((agent) => agentNamed(agent).setUp(site.target).settings ?? [])
    .filter((setting) => namesOf(setting).every((name) => name.includes(MCP_NAME)))
    .map((setting) => {
      const made = "items" in setting ? setting.at.length : 0;
      return { ...setting, path: fileOf(site, setting), made };
    });
}

async function mainSite(site: Site): Promise<Site | undefined> {
  const cwd = mainWorktree(site);
  if (cwd === undefined) return undefined;
  const env = { ...site.repo.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined };
  return siteOf(await openRepository({ cwd, env, reporter: site.repo.reporter }));
}

function startRun(repo: Repository, { dryRun = false, global }: AgentSetupOptions): Run {
  if (!dryRun) scrubReceipts(repo);
  const result = { changes: [], todo: [], problems: [], personalFiles: [] };
  return { site: siteOf(repo, global), dryRun, result };
}

/** Each file has a plan of its own, so that trouble with one leaves the others their turn. */
async function changeFile<File>(
  run: Run,
  path: string,
  planFile: (plan: Plan, site: Site, file: File) => Promise<void>,
  file: File,
  site = run.site,
): Promise<boolean> {
  const { result } = run;
  const plan = new Plan(site.repo, site.scope);
  const shown = (name: string): string =>
    site === run.site ? name : resolve(site.repo.root, name);
  try {
    await planFile(plan, site, file);
    if (!run.dryRun) await plan.apply();
    const changes = plan.changes.map((change) => ({ ...change, path: shown(change.path) }));
    result.changes.push(...(changes as AgentSetup["changes"]));
    return true;
  } catch (error) {
    const { message, hint = "correct it and try again" } =
      error instanceof BadSettings
        ? new UserError(`'${shown(path)}' ${error.message}, so it was left alone`)
        : cannot(`update '${shown(path)}'`, error);
    result.problems.push({ message, hint });
    return false;
  } finally {
    result.todo.push(...plan.tasks.map(({ message }) => message));
  }
}
