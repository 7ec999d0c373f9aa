import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { readIfExists } from "../../support/files.js";
import { decodeText } from "../../support/text.js";
import { INCLUDE_PATH, HOOK_LINE, SCRIPTS_FOLDER } from "../scripts.js";
import { readRaw, withBlock, withoutBlock } from "./block.js";
import { isTracked } from "./place.js";
import type { Plan } from "./plan.js";

// Lefthook rewrites its hooks at each install, and has each of them source the file that its `rc`
// setting names. Unlike a job, that is silent, sees the hook's input and is never skipped.
const SETTING = `rc: '${INCLUDE_PATH}'`;
const NAMES = ["lefthook", ".lefthook", ".config/lefthook"];
const EXTENSIONS = ["yml", "yaml", "json", "jsonc", "toml"];

const readText = (path: string): string => decodeText(readIfExists(path) ?? Buffer.alloc(0));

function configFiles({ repo }: Plan, suffix: string): string[] {
  const names = NAMES.flatMap((name) => EXTENSIONS.map((type) => `${name}${suffix}.${type}`));
  return names.map((name) => join(repo.root, name)).filter((path) => existsSync(path));
}

/** Plans to keep our hooks through lefthook's next install. Returns the files that it will make. */
export async function planLefthook(plan: Plan): Promise<string[]> {
  const [[main], [existing]] = [configFiles(plan, ""), configFiles(plan, "-local")];
  const local = existing ?? main?.replace(/\.\w+$/, "-local.yml");
  if (local === undefined) return [];
  const settings = [local, main].map((path) => (path ? readText(path) : ""));
  const [rc] = settings.flatMap((text) => /^(?:rc|\s*"rc") *[:=] *(.+)/m.exec(text)?.[1] ?? []);
  if (rc?.includes(SCRIPTS_FOLDER)) return [];
  if (rc !== undefined) {
    const file = (rc.split(/\s#/, 1)[0] ?? "").trim().replace(/^["']+|["',]+$/g, "");
    const path = file.replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, plan.repo.env.HOME ?? "~");
    if (readText(resolve(plan.repo.root, path)).includes(SCRIPTS_FOLDER)) return [];
    const message = `lefthook will rewrite its hooks; add this line to its rc file, ${file}`;
    plan.tasks.push({ message, line: HOOK_LINE });
  } else if (/\.ya?ml$/.test(local) && isBlockYaml(local) && !(await isTracked(plan.repo, local))) {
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
  for (const path of configFiles(plan, "-local")) {
    const text = readRaw(path);
    if (!(await isTracked(plan.repo, path)))
      plan.write(path, text, withoutBlock(text), "our setting");
  }
}
