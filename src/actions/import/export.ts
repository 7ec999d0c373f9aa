import * as fs from "node:fs";
import { dirname, resolve } from "node:path";
import { createBundle } from "../../git/bundles.js";
import type { Repository } from "../../git/repository.js";
import { isAncestor, countCommits } from "../../git/revisions.js";
import { HOW_TO_SAVE } from "../../log/find.js";
import { mergeRecords } from "../../log/merge.js";
import { LOG_REF } from "../../log/refs.js";
import { syncFolder } from "../../support/atomic-write.js";
import { cannot, NegativeAnswer, UserError } from "../../support/errors.js";
import { followLinks } from "../../support/files.js";
import { renameOver } from "../../support/rename.js";
import { plural } from "../../support/text.js";
import { isBundle, planBundle, readBundleHeader } from "./bundle.js";
import type { SourceFile } from "./plan.js";
import { withFile } from "./source.js";
import { withWorkspace } from "./workspace.js";

export interface ExportOptions {
  /** Replaces a bundle even if it holds what the log does not. */
  force?: boolean;
}

export interface ExportResult {
  path: string;
  /** Entries, corrections, links and tombstones. */
  records: number;
  bytes: number;
  tip: string;
}

/** Writes the private log as a git bundle that only the user can read. */
export async function exportLog(
  repo: Repository,
  name: string,
  { force = false }: ExportOptions = {},
): Promise<ExportResult> {
  if (!(await repo.objects.resolve(LOG_REF))) {
    throw new NegativeAnswer("there are no checkpoints to export", { hint: HOW_TO_SAVE });
  }
  const label = `'${name}'`;
  try {
    const path = followLinks(resolve(repo.layout.cwd, name));
    await checkReplaceable(repo, { path, label }, force);
    return await withWorkspace(async (workspace) => {
      const staged = workspace.newPath();
      await createBundle(repo, staged, LOG_REF);
      const tip = readBundleHeader({ path: staged, label }).refs.get(LOG_REF) ?? "";
      const records = await countCommits(repo, { from: tip });
      // git writes the file, which may be too large to hold in memory for the atomic writer.
      fs.chmodSync(staged, 0o600);
      withFile(staged, "r+", fs.fsyncSync);
      renameOver(staged, path);
      syncFolder(dirname(path));
      return { path, records, bytes: fs.statSync(path).size, tip };
    }, path);
  } catch (error) {
    throw cannot(`write ${label}`, error);
  }
}

/** An older export may be the only copy of a deleted clone's log. */
async function checkReplaceable(repo: Repository, file: SourceFile, force: boolean): Promise<void> {
  const existing = fs.statSync(file.path, { throwIfNoEntry: false });
  if (!existing || (existing.isFile() && existing.size === 0)) return;
  if (!existing.isFile() || !isBundle(file)) {
    throw new UserError(`${file.label} exists and is not a git bundle`, {
      hint: "name another file",
    });
  }
  fs.accessSync(file.path, fs.constants.W_OK);
  if (force) return;
  const { refs } = readBundleHeader(file);
  const tip = refs.get(LOG_REF);
  if (!tip || refs.size > 1) {
    throw new UserError(`${file.label} is a bundle of other refs than the log`, {
      hint: "name another file, or replace it with --force",
    });
  }
  if (await isAncestor(repo, tip, LOG_REF)) return;
  const { added } = await withWorkspace(async (workspace) => {
    const { candidates } = await planBundle({ repo, options: {}, workspace }, file);
    return mergeRecords(repo, candidates, { dryRun: true });
  });
  if (added.length === 0) return;
  throw new UserError(`${file.label} holds ${plural(added.length, "record")} that this log lacks`, {
    hint: "import it first, name another file, or replace it with --force",
  });
}
