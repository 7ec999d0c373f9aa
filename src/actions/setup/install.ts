import { existsSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { AgentName } from "../../agents/list.js";
import { snapshotFiles } from "../../formats/snapshot/format.js";
import type { Repository } from "../../git/repository.js";
import { LOG_REF } from "../../log/refs.js";
import { clearHookFailures } from "../../stores/hook-failures.js";
import { UsageError, UserError } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import {
  installAgent,
  uninstallAgents,
  type AgentSetup,
  type AgentSetupOptions,
} from "./agents.js";
import { GIT_HOOKS } from "./events.js";
import { planExcludes, planExcludesRemoval } from "./excludes.js";
import { planHookFiles, planHookRemoval } from "./hook-files.js";
import { planLefthook, planLefthookRemoval } from "./lefthook.js";
import { LFS_UPLOAD, noteLfsComplaint, planLfsUpload, usesLfs } from "./lfs.js";
import { planManual, planManualRemoval } from "./manual.js";
import { planMergeDriver, planMergeDriverRemoval } from "./merge-driver.js";
import { findHookPlace, huskyRuns, type HookPlace } from "./place.js";
import { Plan, type SetupChange, type SetupTask } from "./plan.js";
import { readReceipt, removeFolders } from "./receipt.js";
import { planRunner, planRunnerRemoval } from "./runner.js";
import { planConfigGuard, planHiddenRefs } from "./settings.js";
import { planSettingsRemoval, planSharing, restoreConfigEnd } from "./settings.js";
import { agentsToSetUp, placeWarnings, repositoriesBelow } from "./surroundings.js";

export interface UninstallOptions extends AgentSetupOptions {
  /** Allows edits in a hooks folder that other repositories use too. */
  sharedHooks?: boolean;
}

export interface InitOptions extends UninstallOptions {
  agents?: readonly string[];
  /** Sets `checkpoint.shareOnPush`. Undefined leaves it as it is. */
  shareOnPush?: boolean;
  /** The path of bin/git-checkpoint.cjs. Without it, the hooks need the command on PATH. */
  launcher?: string;
  /** The path of the man page, to put where `man` finds it. */
  manual?: string;
}

export interface SetupReport {
  dryRun: boolean;
  changes: SetupChange[];
  /** What is left for the user. */
  todo: SetupTask[];
  /** Files that could not be understood, and were left alone. */
  problems: AgentSetup["problems"];
  /** From an `init` that named no agent: those on this machine that are not set up here. */
  agentsFound?: AgentName[];
}

/** Installs the hooks and settings. Running it again changes nothing. */
export async function initRepository(
  repo: Repository,
  options: InitOptions = {},
): Promise<SetupReport> {
  const { dryRun = false, agents = [], global = false } = options;
  if (global && agents.length === 0) {
    throw new UsageError("--global needs an agent to set up", { hint: "add --agent <name>" });
  }
  if (repo.layout.standalone && agents.length === 0) {
    const below = repositoriesBelow(repo);
    throw new UserError("there is no git repository here to put hooks in", {
      hint: below
        ? `run this in each of the repositories below: ${below}`
        : "run 'git init' first; saving works without either",
    });
  }
  const setups: AgentSetup[] = [];
  for (const agent of unique(agents)) {
    setups.push(await installAgent(repo, agent, { dryRun, global }));
  }
  if (agents.length > 0 && !global) {
    for (const { message, hint } of placeWarnings(repo)) repo.reporter.warn(message, hint);
  }
  const plan = new Plan(repo);
  if (!repo.layout.standalone) {
    const personal = setups.flatMap(({ personalFiles }) => personalFiles);
    const made = await planHooks(plan, options);
    const files = [...snapshotFiles(repo), ...personal, ...made];
    planExcludes(plan, files);
    await planMergeDriver(plan);
    if (options.shareOnPush !== undefined) planSharing(plan, options.shareOnPush);
    if (options.manual) await planManual(plan, options.manual);
  }
  if (global) {
    const message = "the hooks act only in repositories where 'git checkpoint init' has run";
    plan.tasks.push({ message, harmless: true });
  }
  if (!dryRun) await plan.apply();
  const found = agents.length === 0 ? agentsToSetUp(repo) : [];
  return { ...report(plan, setups, dryRun), ...(found.length > 0 && { agentsFound: found }) };
}

/** What the hooks need, which `doctor` checks too. Returns the files to keep out of commits. */
export async function planHooks(
  plan: Plan,
  { launcher, sharedHooks = false, shareOnPush }: InitOptions,
): Promise<string[]> {
  planRunner(plan, launcher);
  planHiddenRefs(plan);
  await planConfigGuard(plan);
  const place = await findHookPlace(plan.repo);
  if (isSwitchedOff(place)) {
    const message =
      "core.hooksPath is not a folder, so git runs no hooks; unset it and run init again";
    plan.tasks.push({ message });
    return [];
  }
  const mayEdit = sharedHooks || !place.shared;
  const shares = shareOnPush ?? plan.repo.config.boolean("checkpoint.shareOnPush", false);
  const made = await planHookFiles(plan, place, { mayEdit, shares });
  await planLfsUpload(plan, place, mayEdit);
  noteLfsComplaint(plan, place);
  if (!place.husky) return [...made, ...(await planLefthook(plan))];
  const skipped = GIT_HOOKS.filter((hook) => !huskyRuns(place, hook));
  if (skipped.length === 0) return made;
  const message = `husky does not run ${skipped.join(", ")} here; run 'npx husky'`;
  const lfs = `${message}, which overwrites Git LFS's hooks, and have .husky/pre-push run this line`;
  plan.tasks.push(usesLfs(plan.repo) ? { message: lfs, line: LFS_UPLOAD } : { message });
  return made;
}

function isSwitchedOff({ folder }: HookPlace): boolean {
  return existsSync(folder) && !statSync(folder).isDirectory();
}

function isRealFolder(path: string): boolean {
  return existsSync(path) && realpathSync.native(path) === path;
}

/** Undoes `initRepository`, and keeps the log. With `global` it undoes only the user's settings. */
export async function uninstallRepository(
  repo: Repository,
  { dryRun = false, sharedHooks = false, global = false }: UninstallOptions = {},
): Promise<SetupReport> {
  const agents = await uninstallAgents(repo, { dryRun, global });
  const plan = new Plan(repo);
  if (global) return report(plan, [agents], dryRun);
  if (!repo.layout.standalone) {
    const place = await findHookPlace(repo);
    if (!isSwitchedOff(place)) await planHookRemoval(plan, place, sharedHooks || !place.shared);
    // The hooks may have gone in before core.hooksPath was set.
    const usual = { folder: resolve(repo.layout.commonDir, "hooks"), husky: false, shared: false };
    if (usual.folder !== place.folder && isRealFolder(usual.folder))
      await planHookRemoval(plan, usual, true);
    await planLefthookRemoval(plan);
    await planExcludesRemoval(plan, agents.changes);
    await planMergeDriverRemoval(plan);
    await planSettingsRemoval(plan);
    planManualRemoval(plan);
    planRunnerRemoval(plan);
    if (plan.changes.length > 0 && (await repo.objects.resolve(LOG_REF))) {
      const message = `${LOG_REF} stays, and without the push guard 'git push --mirror' would publish it`;
      plan.tasks.push({ message, harmless: true });
    }
  }
  if (!dryRun) {
    // The receipt goes with the scripts' folder, so it is read first.
    const receipt = readReceipt(repo, "repository");
    await plan.apply();
    restoreConfigEnd(repo, receipt);
    removeFolders(repo, "repository", receipt.folders);
    clearHookFailures(repo);
  }
  return report(plan, [agents], dryRun);
}

function report({ changes, tasks }: Plan, setups: AgentSetup[], dryRun: boolean): SetupReport {
  const all = [...changes, ...setups.flatMap((setup) => setup.changes)];
  // In a dry run, each of the agents that share a skill would have written it.
  const once = new Map(all.map((change) => [`${change.path} ${change.what}`, change]));
  return {
    dryRun,
    changes: [...once.values()],
    todo: [...tasks, ...setups.flatMap(({ todo }) => todo.map((message) => ({ message })))],
    problems: setups.flatMap(({ problems }) => problems),
  };
}
