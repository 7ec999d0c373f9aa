import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { authorKey } from "../../entry/author-key.js";
import { createBundle } from "../../git/bundles.js";
import { withQuarantine } from "../../git/quarantine.js";
import type { Repository } from "../../git/repository.js";
import { isAncestor, countCommits } from "../../git/revisions.js";
import { HOW_TO_SAVE } from "../../log/find.js";
import { openLog } from "../../log/log.js";
import { mergeRecords } from "../../log/merge.js";
import { LOG_REF } from "../../log/refs.js";
import { syncFolder } from "../../support/atomic-write.js";
import { cannot, NegativeAnswer, UserError } from "../../support/errors.js";
import { followLinks } from "../../support/files.js";
import { renameOver } from "../../support/rename.js";
import { plural } from "../../support/text.js";
import { readManifest } from "../../worktree/rescue/manifest.js";
import { RescueStore } from "../../worktree/rescue/store.js";
import { chooseFiles, type FilesReport } from "../share/files/choose.js";
import { writeParcel } from "../share/files/parcel.js";
import { filesRefsIn, nameOfRef } from "../share/files/refs.js";
import { isBundle, otherRefs, planBundle, readBundleHeader } from "./bundle.js";
import type { SourceFile } from "./plan.js";
import { withFile } from "./source.js";
import { withWorkspace } from "../../support/workspace.js";

export interface ExportOptions {
  /** Replaces a bundle even if it holds what the log does not. */
  force?: boolean;
  /** Adds the uncommitted files of this branch's latest shareable checkpoint, as a push would. */
  withFiles?: boolean;
  /** A file that would be withheld goes too if it is named here. Any other path narrows the choice. */
  paths?: readonly string[];
  /** Asked before files are written. False cancels the export. */
  confirmFiles?: (files: FilesReport) => boolean | Promise<boolean>;
}

export interface ExportResult {
  path: string;
  /** Entries, corrections, links and tombstones. */
  records: number;
  bytes: number;
  tip: string;
  /** Present with `withFiles`, when there is a checkpoint to take them from. */
  files?: FilesReport;
}

/** Writes the private log as a git bundle that only the user can read. */
export async function exportLog(
  repo: Repository,
  name: string,
  { force = false, withFiles, paths, confirmFiles }: ExportOptions = {},
): Promise<ExportResult> {
  const chosen = withFiles ? await chooseFiles(repo, paths) : undefined;
  const going = chosen?.report.sent.length ? chosen : undefined;
  const tip = await repo.objects.resolve(LOG_REF);
  if (!tip) {
    throw new NegativeAnswer("there are no checkpoints to export", { hint: HOW_TO_SAVE });
  }
  const label = `'${name}'`;
  try {
    const path = followLinks(resolve(repo.layout.cwd, name));
    await checkReplaceable(repo, { path, label }, force);
    if (going && confirmFiles && !(await confirmFiles(going.report)))
      throw new NegativeAnswer("nothing was exported");
    return await withWorkspace(async (workspace) => {
      const staged = workspace.newPath();
      await withQuarantine(repo, async (quarantined) => {
        const refs = new Map([[LOG_REF, tip]]);
        if (going) {
          const ref = nameOfRef({ authorKey: authorKey(repo.author().email), id: going.entry.id });
          refs.set(ref, await writeParcel(quarantined, going.entry, going.parcel));
        }
        await createBundle(quarantined, staged, refs, join(quarantined.layout.objectsDir, "stage"));
      });
      const records = await countCommits(repo, { from: tip });
      // git writes the file, which may be too large to hold in memory for the atomic writer.
      fs.chmodSync(staged, 0o600);
      withFile(staged, "r+", fs.fsyncSync);
      renameOver(staged, path);
      syncFolder(dirname(path));
      const bytes = fs.statSync(path).size;
      return { path, records, bytes, tip, ...(chosen && { files: chosen.report }) };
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
  if (!tip || otherRefs(refs).length > 0) {
    throw new UserError(`${file.label} is a bundle of other refs than the log`, {
      hint: "name another file, or replace it with --force",
    });
  }
  for (const { id } of filesRefsIn(refs)) {
    const entry = await (await openLog(repo)).get(id);
    if (!entry || readManifest(new RescueStore(repo), entry)) continue;
    throw new UserError(`${file.label} holds uncommitted files of ${id} that this clone lacks`, {
      hint: "import it first, name another file, or replace it with --force",
    });
  }
  if (await isAncestor(repo, tip, LOG_REF)) return;
  const { added } = await withWorkspace(async (workspace) => {
    const { candidates } = await planBundle({ repo, options: {}, workspace }, file);
    return mergeRecords(repo, candidates, { dryRun: true });
  });
  if (added === 0) return;
  throw new UserError(`${file.label} holds ${plural(added, "record")} that this log lacks`, {
    hint: "import it first, name another file, or replace it with --force",
  });
}
