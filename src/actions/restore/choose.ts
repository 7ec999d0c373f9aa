import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { findEntry } from "../../log/find.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { NegativeAnswer, UserError } from "../../support/errors.js";
import type { Present } from "../../worktree/present.js";
import { isFromElsewhere } from "../../worktree/rescue/carried.js";
import { readManifest } from "../../worktree/rescue/manifest.js";
import {
  carriedOnBranch,
  rescuedOnBranch,
  whyNoFiles,
  type Rescued,
} from "../../worktree/rescue/rescued.js";
import { RescueStore } from "../../worktree/rescue/store.js";
import { nameOf, pathOf } from "../../worktree/rescue/work-tree.js";
import { FileJudge } from "../resume/drift/files.js";
import type { FileDrift } from "../resume/drift/verdict.js";

const MAX_JUDGED = 25;

/**
 * The checkpoint that `restore` and `diff` take when none is named. The user's own missing work comes
 * before a teammate's files, which must never stand in for what a `git reset --hard` has just taken.
 */
export async function latestHolding(
  log: Log,
  present: Present,
  wanted: (path: string) => boolean,
  staged: boolean,
): Promise<Rescued | undefined> {
  const holdsWanted = ({ files }: Rescued): boolean =>
    files.some(({ name }) => wanted(pathOf(name)));
  const pulled = (await carriedOnBranch(log, present)).filter(({ entry }) => entry.sharedBy);
  const elsewhere = pulled.filter(({ entry }) => log.isOwn(entry));
  const own = (): AsyncGenerator<Rescued> => byTime(rescuedOnBranch(log, present), elsewhere);
  const theirs = pulled.filter((each) => !staged && !elsewhere.includes(each) && holdsWanted(each));
  const judge = new FileJudge(present);
  const { missing, overtaken } = await latestWithMissingWork(judge, own(), wanted, staged);
  if (missing) return missing;
  for (const each of theirs) {
    const drifts = await judge.judge(each.entry);
    if (drifts.some(({ path, state }) => state === "lost" && wanted(path))) return each;
  }
  if (overtaken) return overtaken;
  for await (const each of own()) if (holdsWanted(each)) return each;
  return theirs[0];
}

/** Merges two lists that are newest first. */
async function* byTime(local: AsyncIterable<Rescued>, pulled: Rescued[]): AsyncGenerator<Rescued> {
  let waiting = pulled;
  for await (const rescued of local) {
    const later = waiting.filter(({ entry }) => createdTime(entry) > createdTime(rescued.entry));
    waiting = waiting.slice(later.length);
    yield* [...later, rescued];
  }
  yield* waiting;
}

/**
 * The latest checkpoint that holds work no longer on disk. A file counts only in
 * the last checkpoint that has it, or each restore would step further back in time.
 */
async function latestWithMissingWork(
  judge: FileJudge,
  candidates: AsyncIterable<Rescued>,
  wanted: (path: string) => boolean,
  staged: boolean,
): Promise<{ missing?: Rescued; overtaken?: Rescued }> {
  const superseded = new Set<string>();
  let overtaken: Rescued | undefined;
  let judged = 0;
  for await (const rescued of candidates) {
    const files = rescued.files.filter((file) => !staged || file.staged !== undefined);
    const paths = files.map(({ name }) => pathOf(name));
    const own = new Set(paths.filter((path) => wanted(path) && !superseded.has(path)));
    if (own.size === 0) continue;
    if (staged) return { missing: rescued };
    const drifts = (await judge.judge(rescued.entry)).filter(({ path }) => own.has(path));
    const isMissing = ({ state, path }: FileDrift): boolean =>
      state === "lost" || (state === "changed" && judge.dirty.has(nameOf(path)));
    if (drifts.some(isMissing)) return { missing: rescued };
    // Work that was edited further and committed is rarely what is wanted back.
    if (drifts.some(({ state }) => state === "changed")) overtaken ??= rescued;
    for (const path of own) superseded.add(path);
    if (++judged === MAX_JUDGED) break;
  }
  return { overtaken };
}

/** The files of a named checkpoint, or the reason why there are none. */
export async function rescuedIn(log: Log, name: string): Promise<Rescued> {
  const entry = await findEntry(log, name);
  const files = readManifest(new RescueStore(log.repo), entry);
  if (files && !log.isOwn(entry)) await requireOneAuthor(log, entry);
  if (files) return { entry, files };
  throw new NegativeAnswer(
    `checkpoint ${entry.id} holds no files: ${whyNoFiles(log.repo, entry)}`,
    {
      hint:
        entry.git?.changes.length === 0 && !isFromElsewhere(log.repo, entry)
          ? `to put the work tree back as it was then, run 'git checkpoint rewind ${entry.id}'`
          : "name another, or none for the latest that holds missing work",
    },
  );
}

/** Anyone can give a checkpoint of their own the id under which a teammate's files were offered. */
async function requireOneAuthor(log: Log, { id, sharedBy }: Entry): Promise<void> {
  const rival = await log.first({
    keys: [key.id(id)],
    where: (other) => other.sharedBy?.authorKey !== sharedBy?.authorKey,
  });
  if (!rival) return;
  throw new UserError(`two authors have shared a checkpoint with the id ${id}`, {
    hint: "ask the one whose files you want to save and push them again",
  });
}
