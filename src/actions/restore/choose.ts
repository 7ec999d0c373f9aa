import { findEntry } from "../../log/find.js";
import type { Log } from "../../log/log.js";
import { NegativeAnswer } from "../../support/errors.js";
import type { Present } from "../../worktree/present.js";
import { readManifest } from "../../worktree/rescue/manifest.js";
import { rescuedOnBranch, whyNoFiles, type Rescued } from "../../worktree/rescue/rescued.js";
import { RescueStore } from "../../worktree/rescue/store.js";
import { nameOf, pathOf } from "../../worktree/rescue/work-tree.js";
import { FileJudge, type FileDrift } from "../resume/drift/files.js";

const MAX_JUDGED = 25;

/**
 * The latest checkpoint on this branch that holds work no longer on disk. A file counts only in
 * the last checkpoint that has it, or each restore would step further back in time.
 */
export async function latestWithMissingWork(
  log: Log,
  present: Present,
  wanted: (path: string) => boolean,
  staged: boolean,
): Promise<Rescued | undefined> {
  const judge = new FileJudge(present);
  const superseded = new Set<string>();
  let overtaken: Rescued | undefined;
  let judged = 0;
  for await (const rescued of rescuedOnBranch(log, present)) {
    const files = rescued.files.filter((file) => !staged || file.staged !== undefined);
    const paths = files.map(({ name }) => pathOf(name));
    const own = new Set(paths.filter((path) => wanted(path) && !superseded.has(path)));
    if (own.size === 0) continue;
    if (staged) return rescued;
    const drifts = (await judge.judge(rescued.entry)).filter(({ path }) => own.has(path));
    const isMissing = ({ state, path }: FileDrift): boolean =>
      state === "lost" || (state === "changed" && judge.dirty.has(nameOf(path)));
    if (drifts.some(isMissing)) return rescued;
    // Work that was edited further and committed is rarely what is wanted back.
    if (drifts.some(({ state }) => state === "changed")) overtaken ??= rescued;
    for (const path of own) superseded.add(path);
    if (++judged === MAX_JUDGED) break;
  }
  return overtaken;
}

/** The files of a named checkpoint, or the reason why there are none. */
export async function rescuedIn(log: Log, name: string): Promise<Rescued> {
  const entry = await findEntry(log, name);
  const files = readManifest(new RescueStore(log.repo), entry);
  if (files) return { entry, files };
  throw new NegativeAnswer(`checkpoint ${entry.id} holds no files: ${whyNoFiles(entry)}`, {
    hint: "name another, or none for the latest that holds missing work",
  });
}
