import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { text, texts } from "../../entry/fields/common.js";
import { makeSharedFolder } from "../../git/permissions.js";
import type { Repository } from "../../git/repository.js";
import { readIfExists, writeFileAtomic } from "../../support/files.js";
import { tryParseJson } from "../../support/json.js";
import { toSettingsText } from "./file.js";
import { outlineOf } from "./outline.js";

const receiptSchema = v.object({
  /** By path: the outline of the file that we found, or null where there was none. */
  outlines: v.record(text, v.nullable(text)),
  /** The folders that we made. */
  folders: texts,
});

/** An older receipt holds each file whole, in base64. */
const verbatimSchema = v.object({
  files: v.record(text, v.object({ before: v.nullable(text) })),
  folders: texts,
});

/** What makes an uninstall exact. Without it the hooks still go, but an emptied file stays. */
export type Receipt = v.InferOutput<typeof receiptSchema>;

// Each worktree has settings files of its own.
const pathIn = (gitDir: string): string => join(gitDir, "checkpoint", "agent-setup.json");

const readJson = (path: string): unknown => tryParseJson(readIfExists(path)?.toString() ?? "");

function toReceipt(stored: unknown): Receipt {
  if (v.is(receiptSchema, stored)) return stored;
  if (!v.is(verbatimSchema, stored)) return { outlines: {}, folders: [] };
  const outlines: Receipt["outlines"] = {};
  for (const [path, { before }] of Object.entries(stored.files)) {
    try {
      outlines[path] =
        before === null ? null : outlineOf(toSettingsText(Buffer.from(before, "base64")).original);
    } catch {
      // A damaged copy is dropped, since it says nothing about the file.
    }
  }
  return { outlines, folders: stored.folders };
}

export function readReceipt(repo: Repository): Receipt {
  return toReceipt(readJson(pathIn(repo.layout.gitDir)));
}

export async function writeReceipt(repo: Repository, receipt: Receipt): Promise<void> {
  await repo.ensureExists();
  makeSharedFolder(repo, join(repo.layout.gitDir, "checkpoint"));
  writeFileAtomic(pathIn(repo.layout.gitDir), JSON.stringify(receipt));
}

export function removeReceipt(repo: Repository): void {
  rmSync(pathIn(repo.layout.gitDir), { force: true });
}

/** The receipts, of any worktree, that may hold a copy of a settings file. */
export function verbatimReceipts({ layout: { commonDir } }: Repository): string[] {
  const linked = join(commonDir, "worktrees");
  const gitDirs = existsSync(linked) ? readdirSync(linked).map((name) => join(linked, name)) : [];
  return [commonDir, ...gitDirs]
    .map(pathIn)
    .filter((path) => existsSync(path) && !v.is(receiptSchema, readJson(path)));
}

/** Replaces every stored copy of a settings file with its outline. */
export function scrubReceipts(repo: Repository): void {
  for (const path of verbatimReceipts(repo)) {
    writeFileAtomic(path, JSON.stringify(toReceipt(readJson(path))));
  }
}
