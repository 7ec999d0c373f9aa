import { existsSync, mkdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import * as v from "valibot";
import { toSettingsText } from "../../agents/settings/file.js";
import { outlineOf } from "../../agents/settings/outline.js";
import { count, text, texts } from "../../entry/fields/common.js";
import { makeSharedFolder } from "../../git/permissions.js";
import { homeFolder, userStateDir, type Repository } from "../../git/repository.js";
import { storePath, storePathsOfAllWorktrees } from "../../stores/paths.js";
import { writeFileAtomic } from "../../support/atomic-write.js";
import { readIfExists } from "../../support/files.js";
import { isObject, tryParseJson } from "../../support/json.js";

/** Git's hooks serve the whole repository. Agents' settings are one worktree's, or the user's. */
export type Scope = "repository" | "worktree" | "user";

const placed = { path: text, at: texts, made: count, blank: v.optional(text) };
const additionSchema = v.union([
  v.object({ ...placed, members: v.record(text, v.unknown()) }),
  v.object({ ...placed, items: texts }),
]);

const receiptSchema = v.object({
  /** By path: the outline of a settings file, never its values, or null where there was no file. */
  outlines: v.optional(v.record(text, v.nullable(text)), () => ({})),
  /** The folders that we made. */
  folders: v.optional(texts, () => []),
  /** What we added to settings files beside the hooks, oldest first. It holds only our own values. */
  added: v.optional(v.array(additionSchema)),
  /** The agents whose hooks this worktree's `init` put in the main one. */
  inMain: v.optional(texts),
  /** The refs that the user had hidden already. */
  hidden: v.optional(texts),
  /** The local values of `checkpoint.shareOnPush` before `init` first changed a setting. */
  sharing: v.optional(texts),
  /** The config file's size and hash, since git leaves a line feed or a heading behind. */
  config: v.optional(v.object({ size: v.number(), hash: text })),
});

/** The first release kept each settings file whole, in base64. */
const verbatimSchema = v.object({ files: v.record(text, v.object({ before: v.nullable(text) })) });

/** What `init` found, where `uninstall` could not tell it afterwards. */
export type Receipt = v.InferOutput<typeof receiptSchema>;

function pathOf(repo: Repository, scope: Scope): string {
  if (scope === "user") return join(userStateDir(repo.env), "git-checkpoint", "agent-setup.json");
  return scope === "worktree"
    ? storePath(repo, "agentSetup")
    : storePath(repo, "hookScripts", "receipt.json");
}

/** A receipt's folders are named from here, so that the repository can be moved. */
function baseOf(repo: Repository, scope: Scope): string {
  if (scope === "user") return homeFolder(repo.env);
  return scope === "worktree" ? repo.root : repo.layout.commonDir;
}

const readJson = (path: string): unknown => tryParseJson(readIfExists(path)?.toString() ?? "");

function toReceipt(stored: unknown): Receipt {
  const parsed = v.safeParse(receiptSchema, stored);
  const receipt: Receipt = parsed.success ? parsed.output : { outlines: {}, folders: [] };
  const copies = v.is(verbatimSchema, stored) ? stored.files : {};
  for (const [path, { before }] of Object.entries(copies)) {
    try {
      receipt.outlines[path] =
        before === null ? null : outlineOf(toSettingsText(Buffer.from(before, "base64")).original);
    } catch {
      // A damaged copy is dropped, since it says nothing about the file.
    }
  }
  return receipt;
}

export function readReceipt(repo: Repository, scope: Scope): Receipt {
  return toReceipt(readJson(pathOf(repo, scope)));
}

export const hasReceipt = (repo: Repository, scope: Scope): boolean =>
  existsSync(pathOf(repo, scope));

/** Outlines, folders and additions join those that are there. Any other field is replaced. */
export async function addToReceipt(
  repo: Repository,
  scope: Scope,
  news: Partial<Receipt>,
): Promise<void> {
  const path = pathOf(repo, scope);
  const old = readReceipt(repo, scope);
  const outlines = { ...old.outlines, ...news.outlines };
  const folders = [...(news.folders ?? []), ...old.folders];
  const added = news.added ? [...(old.added ?? []), ...news.added] : old.added;
  if (scope === "user") {
    folders.push(...missingFolders(repo, scope, path));
    // The logs of folders outside any repository are kept beside it.
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  } else {
    await repo.ensureExists();
    makeSharedFolder(repo, dirname(path));
  }
  writeFileAtomic(path, JSON.stringify({ ...old, ...news, outlines, folders, added }));
}

/** Notes the folders that have to be made for a new file. */
export async function noteFolders(repo: Repository, scope: Scope, file: string): Promise<void> {
  const folders = missingFolders(repo, scope, file);
  if (folders.length > 0) await addToReceipt(repo, scope, { folders });
}

function missingFolders(repo: Repository, scope: Scope, file: string): string[] {
  const folders: string[] = [];
  for (let at = dirname(file); !existsSync(at) && at !== dirname(at); at = dirname(at)) {
    folders.push(relative(baseOf(repo, scope), at).replaceAll(sep, "/"));
  }
  return folders;
}

/** Removes those of a receipt's folders that are empty, deepest first. */
export function removeFolders(repo: Repository, scope: Scope, folders: readonly string[]): void {
  const paths = folders.map((folder) => resolve(baseOf(repo, scope), folder));
  for (const path of paths.sort((a, b) => b.length - a.length)) {
    try {
      rmdirSync(path);
    } catch {
      // It is gone already, or holds something of the user's.
    }
  }
}

export function removeReceipt(repo: Repository, scope: Scope): void {
  rmSync(pathOf(repo, scope), { force: true });
}

/** The receipts, of any worktree, that may hold a copy of a settings file. */
export function verbatimReceipts(repo: Repository): string[] {
  const holdsOutlines = (stored: unknown): boolean =>
    isObject(stored) && "outlines" in stored && v.is(receiptSchema, stored);
  return storePathsOfAllWorktrees(repo, "agentSetup").filter(
    (path) => existsSync(path) && !holdsOutlines(readJson(path)),
  );
}

/** Replaces every stored copy of a settings file with its outline. */
export function scrubReceipts(repo: Repository): void {
  for (const path of verbatimReceipts(repo)) {
    writeFileAtomic(path, JSON.stringify(toReceipt(readJson(path))));
  }
}
