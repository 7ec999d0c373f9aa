import { existsSync, readdirSync, rmdirSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import type { Repository } from "../../git/repository.js";
import { readIfExists, writeFileAtomic } from "../../support/files.js";
import { isObject, tryParseJson } from "../../support/json.js";
import type { Plan } from "./plan.js";
import { scriptPath } from "./runner.js";

/** What `init` found, where `uninstall` could not tell it afterwards. */
export interface Receipt {
  /** The folders that it made, deepest first, from the common git directory. */
  folders?: string[];
  /** The refs that the user had hidden already. */
  hidden?: string[];
  /** The local values of `checkpoint.shareOnPush` before `init` first changed a setting. */
  sharing?: string[];
  /** The config file's size and hash, since git leaves a line feed or a heading behind. */
  config?: { size: number; hash: string };
}

export function readReceipt(repo: Repository): Receipt {
  const found = tryParseJson(String(readIfExists(scriptPath(repo, "receipt.json")) ?? ""));
  return isObject(found) ? found : {};
}

export function addToReceipt(repo: Repository, added: Receipt): void {
  const text = JSON.stringify({ ...readReceipt(repo), ...added });
  writeFileAtomic(scriptPath(repo, "receipt.json"), `${text}\n`);
}

/** Applies a plan, and notes the folders that it had to make. */
export async function applyNotingFolders(plan: Plan): Promise<void> {
  const { repo } = plan;
  const made: string[] = [];
  for (const { path } of plan.changes.filter(({ action }) => action === "created")) {
    for (let at = dirname(resolve(repo.root, path)); !existsSync(at); at = dirname(at)) {
      made.push(relative(repo.layout.commonDir, at));
      if (at === dirname(at)) break;
    }
  }
  await plan.apply();
  if (made.length === 0) return;
  addToReceipt(repo, { folders: [...made, ...(readReceipt(repo).folders ?? [])] });
}

export function removeEmptyFolders(repo: Repository, { folders = [] }: Receipt): void {
  for (const folder of folders.map((name) => resolve(repo.layout.commonDir, name))) {
    if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
  }
}
