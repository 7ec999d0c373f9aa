import { rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { text, texts } from "../../entry/fields/common.js";
import { makeSharedFolder } from "../../git/permissions.js";
import type { Repository } from "../../git/repository.js";
import { readIfExists, writeFileAtomic } from "../../support/files.js";
import { tryParseJson } from "../../support/json.js";

const receiptSchema = v.object({
  /** By path: the bytes before, in base64 or null for no file, and a hash of what we left. */
  files: v.record(text, v.object({ before: v.nullable(text), after: text })),
  /** The folders that we made. */
  folders: texts,
});

/** What makes an uninstall exact. Without it the hooks still go, but an emptied file stays. */
export type Receipt = v.InferOutput<typeof receiptSchema>;

// Each worktree has settings files of its own.
const folderOf = (repo: Repository): string => join(repo.layout.gitDir, "checkpoint");
const pathOf = (repo: Repository): string => join(folderOf(repo), "agent-setup.json");

export function readReceipt(repo: Repository): Receipt {
  const stored = tryParseJson(readIfExists(pathOf(repo))?.toString() ?? "");
  return v.is(receiptSchema, stored) ? stored : { files: {}, folders: [] };
}

export async function writeReceipt(repo: Repository, receipt: Receipt): Promise<void> {
  await repo.ensureExists();
  makeSharedFolder(repo, folderOf(repo));
  // Settings may hold credentials.
  writeFileAtomic(pathOf(repo), JSON.stringify(receipt), { mode: 0o600 });
}

export function removeReceipt(repo: Repository): void {
  rmSync(pathOf(repo), { force: true });
}
