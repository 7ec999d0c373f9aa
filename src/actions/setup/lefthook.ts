import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { isTrackedAnywhere } from "../../git/paths.js";
import type { Repository } from "../../git/repository.js";
import { readIfExists } from "../../support/files.js";
import { decodeText } from "../../support/text.js";
import { readRaw, withBlock, withoutBlock } from "./block.js";
import { SCRIPTS_FOLDER } from "./events.js";
import type { Plan } from "./plan.js";
import { INCLUDE_PATH, HOOK_LINE } from "./scripts.js";

// Lefthook rewrites its hooks at each install, and has each of them source the file that its `rc`
// setting names. Unlike a job, that is silent, sees the hook's input and is never skipped.
const SETTING = `rc: '${INCLUDE_PATH}'`;
const NAMES = ["lefthook", ".lefthook", ".config/lefthook"];
const EXTENSIONS = ["yml", "yaml", "json", "jsonc", "toml"];

const readText = (path: string): string => decodeText(readIfExists(path) ?? Buffer.alloc(0));

function configFiles(repo: Repository, suffix: string): string[] {
  const names = NAMES.flatMap((name) => EXTENSIONS.map((type) => `${name}${suffix}.${type}`));
  return names.map((name) => join(repo.root, name)).filter((path) => existsSync(path));
}

/** The `rc` setting, from the first of lefthook's files that has one. */
function rcSetting(repo: Repository): string | undefined {
  const paths = [configFiles(repo, "-local")[0], configFiles(repo, "")[0]];
  const settings = paths.map((path) => (path ? readText(path) : ""));
  return settings.flatMap((text) => /^(?:rc|\s*"rc") *[:=] *(.+)/m.exec(text)?.[1] ?? [])[0];
}

const rcFile = (rc: string): string =>
  (rc.split(/\s#/, 1)[0] ?? "").trim().replace(/^["']+|["',]+$/g, "");

function rcCallsUs(repo: Repository, rc: string): boolean {
  const path = rcFile(rc).replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, repo.env.HOME ?? "~");
  return [rc, readText(resolve(repo.root, path))].some((text) => text.includes(SCRIPTS_FOLDER));
}

/** Whether a script is lefthook's, and sources an `rc` file that calls us. */
export function lefthookCallsUs(repo: Repository, script: string | null): boolean {
  const rc = script?.includes("call_lefthook") ? rcSetting(repo) : undefined;
  return rc !== undefined && !!script?.includes(rcFile(rc)) && rcCallsUs(repo, rc);
}

/** Plans to keep our hooks through lefthook's next install. Returns the files that it will make. */
export async function planLefthook(plan: Plan): Promise<string[]> {
  const [[main], [existing]] = [configFiles(plan.repo, ""), configFiles(plan.repo, "-local")];
  const local = existing ?? main?.replace(/\.\w+$/, "-local.yml");
  if (local === undefined) return [];
  const rc = rcSetting(plan.repo);
  if (rc !== undefined) {
    if (rcCallsUs(plan.repo, rc)) return [];
    const message = `lefthook will rewrite its hooks; add this line to its rc file, ${rcFile(rc)}`;
    plan.tasks.push({ message, line: HOOK_LINE });
  } else if (
    /\.ya?ml$/.test(local) &&
    isBlockYaml(local) &&
    !(await isTrackedAnywhere(plan.repo, local))
  ) {
    const text = readRaw(local);
    plan.write(local, text, withBlock(text, SETTING), "keeps our hooks when lefthook reinstalls");
    return existing ? [] : [local];
  } else {
    const message = `lefthook will rewrite its hooks; add this setting to ${plan.shown(local)}`;
    plan.tasks.push({ message, line: SETTING });
  }
  return [];
}

/** Our line would break a file in UTF-16, or one written as `{ … }`. */
function isBlockYaml(path: string): boolean {
  return !/\0|^(\xef\xbb\xbf)?\{/m.test(readRaw(path) ?? "");
}

export async function planLefthookRemoval(plan: Plan): Promise<void> {
  for (const path of configFiles(plan.repo, "-local")) {
    const text = readRaw(path);
    if (!(await isTrackedAnywhere(plan.repo, path)))
      plan.write(path, text, withoutBlock(text), "our setting");
  }
}
