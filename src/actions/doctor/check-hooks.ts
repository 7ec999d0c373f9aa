import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../../git/repository.js";
import { clearHookFailures, readHookFailures } from "../../stores/hook-failures.js";
import { localMinute } from "../../support/time.js";
import { inspectAgents } from "../setup/agents.js";
import { blockIn, readRaw } from "../setup/block.js";
import { GIT_HOOKS, hooksAreOff, OFF_SWITCH } from "../setup/events.js";
import { planExcludes } from "../setup/excludes.js";
import { planHooks } from "../setup/install.js";
import { hasMergeDriver, planMergeDriver } from "../setup/merge-driver.js";
import { Plan } from "../setup/plan.js";
import { scrubReceipts, verbatimReceipts } from "../setup/receipt.js";
import { recordedCommand, scriptPath } from "../setup/runner.js";
import { byFix, type Checked, type Observed } from "./finding.js";

export async function checkHooks(repo: Repository, launcher: string | undefined): Promise<Checked> {
  // Our hooks go idle without their scripts, so they too show that `init` has run.
  const hasOurBlock = (hook: string): boolean => {
    const path = join(repo.layout.commonDir, "hooks", hook);
    return !!lstatSync(path, { throwIfNoEntry: false })?.isFile() && !!blockIn(readRaw(path));
  };
  const installed = existsSync(scriptPath(repo)) || GIT_HOOKS.some(hasOurBlock);
  const found = installed ? await checkInstall(repo, launcher) : [];
  if (installed) found.push(...(await checkMergeDriver(repo)));
  const agents = inspectAgents(repo);
  const scrub = (): void => scrubReceipts(repo);
  for (const path of verbatimReceipts(repo)) {
    found.push({
      message: `${path} may hold a copy of an agent's settings, credentials included`,
      remedy: byFix("erase the copy"),
      fix: scrub,
    });
  }
  const fix = (): void => clearHookFailures(repo);
  for (const { event, at, message } of readHookFailures(repo)) {
    found.push({
      message: `the ${event} hook failed at ${localMinute(at)}: ${message}`,
      remedy: `deal with the cause, then ${byFix("clear this")}`,
      fix,
    });
  }
  if (hooksAreOff(repo.env)) {
    found.push({
      message: `${OFF_SWITCH} turns every hook off`,
      remedy: "unset it",
      harmless: true,
    });
  }
  const names = [...(installed ? GIT_HOOKS : []), ...agents.map(({ agent }) => agent)];
  return { summary: names.join(", ") || "none; 'git checkpoint init' installs them", found };
}

/** Whatever `init` would change now is what has gone wrong since it ran. */
async function checkInstall(repo: Repository, launcher: string | undefined): Promise<Observed[]> {
  // Another install that still works may well be the one that the user wants.
  const works =
    existsSync(scriptPath(repo)) && recordedCommand(repo).every((path) => existsSync(path));
  const plan = new Plan(repo);
  const made = await planHooks(plan, { launcher: works ? undefined : launcher });
  const changes = plan.changes.filter(({ action }) => action !== "moved");
  planExcludes(plan, made);
  const fix = (): Promise<void> => plan.apply();
  return [
    ...changes.map(({ path, what }) => ({
      message: `${path} needs setting up again (${what})`,
      remedy: byFix("set it up"),
      fix,
    })),
    ...plan.tasks.map(({ message, line, harmless }) => ({
      message: harmless ? "another tool shares our hooks" : "a step of 'init' is still left to you",
      harmless,
      remedy: line === undefined ? message : `${message}:\n${line}`,
    })),
  ];
}

/** Without a driver git merges MEMORY.md as it always did, so one that was never set up is a note. */
async function checkMergeDriver(repo: Repository): Promise<Observed[]> {
  const plan = new Plan(repo);
  await planMergeDriver(plan);
  const fix = (): Promise<void> => plan.apply();
  const remedy = byFix("set it up");
  if (plan.changes.length > 0 && !hasMergeDriver(repo)) {
    const message = "MEMORY.md has no merge driver, so two branches' blocks will conflict";
    return [{ message, remedy, fix, harmless: true }];
  }
  return plan.changes.map(({ path, what }) => ({
    message: `${path} needs setting up again (${what})`,
    remedy,
    fix,
  }));
}
