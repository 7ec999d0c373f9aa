import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { GIT_HOOKS, type GitHook } from "../events.js";
import { handOver, HOOK_LINE, KEPT_SUFFIX, SCRIPTS_FOLDER } from "../scripts.js";
import { blockIn, readRaw, SHEBANG, withBlock, withoutBlock } from "./block.js";
import { isTracked, type HookPlace } from "./place.js";
import type { Plan } from "./plan.js";

const PURPOSES: Record<GitHook, string> = {
  "post-commit": "links checkpoints to each commit",
  "post-rewrite": "carries links through amend and rebase",
  "pre-push": "keeps the private log from being pushed",
};

const SHELL = /^#! ?(?:\S*\/env +)?(?:\S*\/)?(?:ba|da|a|k)?sh(?: .*)?\n/;
// A script that hands itself to another interpreter is in two languages at once.
const POLYGLOT = /\bexec\b.{0,200}\$\{?0\b/;

const linkStat = (path: string): fs.Stats | undefined =>
  fs.lstatSync(path, { throwIfNoEntry: false });

const keptPath = ({ folder }: HookPlace, hook: GitHook): string => join(folder + KEPT_SUFFIX, hook);

const textOf = (path: string): string | null =>
  fs.statSync(path, { throwIfNoEntry: false })?.isFile() ? readRaw(path) : null;

/** Whether a script has our line, or calls the command itself, outside a comment. */
export function callsUs(text: string | null, hook: string): boolean {
  const calls = (line: string): boolean =>
    line.includes(`${SCRIPTS_FOLDER}/include`) ||
    new RegExp(`checkpoint\\W{1,4}hook\\W{1,4}${hook}`).test(line);
  return (text ?? "").split("\n").some((line) => !/^\s*#/.test(line) && calls(line));
}

function canRun(place: HookPlace, path: string): boolean {
  return place.husky || process.platform === "win32" || (fs.statSync(path).mode & 0o100) !== 0;
}

/** Plans to have each hook call us. Returns the paths that only we will have put there. */
export async function planHookFiles(
  plan: Plan,
  place: HookPlace,
  mayEdit: boolean,
): Promise<string[]> {
  const made: string[] = [];
  for (const hook of GIT_HOOKS) {
    const path = join(place.folder, hook);
    const text = textOf(path);
    if (callsUs(text, hook) && canRun(place, path)) continue;
    const isShell = text === null || place.husky || (SHELL.test(text) && !POLYGLOT.test(text));
    const tracked = await isTracked(plan.repo, path);
    if (tracked || !mayEdit) {
      const why = tracked ? "is tracked" : "is shared with other repositories";
      const or = tracked ? "" : "run 'git checkpoint init --shared-hooks', or ";
      const how = isShell ? "add this line at its top" : "have it run this, passing on its input";
      const line = isShell ? HOOK_LINE : `git checkpoint hook ${hook} "$@"`;
      plan.tasks.push({ message: `${plan.shown(path)} ${why}; ${or}${how}`, line });
    } else if (blockIn(text) !== undefined && !canRun(place, path)) {
      plan.add("updated", path, "made executable again", () => fs.chmodSync(path, 0o755));
    } else if (!linkStat(path) || (isShell && linkStat(path)?.isFile() && canRun(place, path))) {
      // An original that was set aside still runs if somebody deleted the script that ran it.
      const body = text === null && hasKept(place, hook) ? wrapperBody(hook) : HOOK_LINE;
      plan.write(path, text, withBlock(text, body, SHEBANG), PURPOSES[hook], 0o755);
      if (text === null) made.push(path);
    } else if (planSetAside(plan, place, hook)) {
      made.push(dirname(keptPath(place, hook)));
    }
  }
  return made;
}

const wrapperBody = (hook: GitHook): string => `${HOOK_LINE}\n${handOver(hook)}`;

/** A link, a program in another language, or a hook that was switched off. */
function planSetAside(plan: Plan, place: HookPlace, hook: GitHook): boolean {
  const [path, kept] = [join(place.folder, hook), keptPath(place, hook)];
  if (hasKept(place, hook)) {
    const message = `${plan.shown(path)} has replaced ${plan.shown(kept)}; delete the one that you do not want, and run init again`;
    plan.tasks.push({ message });
    return false;
  }
  plan.add("moved", path, `to ${plan.shown(kept)}, where it works as before`, () => {
    fs.mkdirSync(dirname(kept), { recursive: true });
    fs.renameSync(path, kept);
  });
  plan.write(path, null, withBlock(null, wrapperBody(hook), SHEBANG), PURPOSES[hook], 0o755);
  return true;
}

/** One of the links that show a kept hook the files that were beside it. */
function isNeighbourLink({ folder }: HookPlace, path: string): boolean {
  const isLink = linkStat(path)?.isSymbolicLink() ?? false;
  return isLink && fs.readlinkSync(path) === join(folder, basename(path));
}

function hasKept(place: HookPlace, hook: GitHook): boolean {
  const kept = keptPath(place, hook);
  return !!linkStat(kept) && !isNeighbourLink(place, kept);
}

const isWrapper = (path: string): boolean => !!blockIn(textOf(path))?.includes(KEPT_SUFFIX);

export async function planHookRemoval(
  plan: Plan,
  place: HookPlace,
  mayEdit: boolean,
): Promise<void> {
  let restored = false;
  let stranded = false;
  for (const hook of GIT_HOOKS) {
    const [path, kept] = [join(place.folder, hook), keptPath(place, hook)];
    const text = linkStat(path)?.isFile() ? readRaw(path) : null;
    // Lefthook drops our line from its own scripts the next time that it runs.
    if (!callsUs(text, hook) || (!blockIn(text) && text?.includes("call_lefthook"))) continue;
    if (!mayEdit || !blockIn(text) || (await isTracked(plan.repo, path))) {
      const how = mayEdit ? "remove it by hand" : "--shared-hooks removes it for all repositories";
      plan.tasks.push({
        message: `${plan.shown(path)} still has a line for git-checkpoint; ${how}`,
      });
    } else if (!isWrapper(path) || !hasKept(place, hook)) {
      plan.write(path, text, withoutBlock(text), "our hook");
    } else if (withoutBlock(text) === null) {
      plan.add("moved", kept, `back to ${plan.shown(path)}`, () => fs.renameSync(kept, path));
      restored = true;
    } else {
      const message = `${plan.shown(path)} was edited, and runs ${plan.shown(kept)}; merge them by hand`;
      plan.tasks.push({ message });
      stranded = true;
    }
  }
  const folder = place.folder + KEPT_SUFFIX;
  if (restored && !stranded)
    plan.add("removed", folder, "now empty", () => dissolve(place, folder));
}

/** What a kept hook wrote beside itself goes back with it. */
function dissolve(place: HookPlace, folder: string): void {
  for (const name of fs.readdirSync(folder)) {
    const [path, home] = [join(folder, name), join(place.folder, name)];
    if (isNeighbourLink(place, path)) fs.unlinkSync(path);
    else if (!linkStat(home)) fs.renameSync(path, home);
  }
  if (fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
}
