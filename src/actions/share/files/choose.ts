import { resolve } from "node:path";
import { describePath } from "../../../entry/describe.js";
import type { Entry } from "../../../entry/schema.js";
import { pathMatcher } from "../../../git/path-matcher.js";
import { fromRoot } from "../../../git/paths.js";
import type { Repository } from "../../../git/repository.js";
import { key } from "../../../log/keys.js";
import { openLog, type Log } from "../../../log/log.js";
import { NegativeAnswer, UserError } from "../../../support/errors.js";
import { readPresent, type Present } from "../../../worktree/present.js";
import { CommitFiles } from "../../../worktree/rescue/commit-files.js";
import { readManifest, type SavedFile } from "../../../worktree/rescue/manifest.js";
import { whyNoFiles, type Rescued } from "../../../worktree/rescue/rescued.js";
import { RescueStore } from "../../../worktree/rescue/store.js";
import { pathOf, WorkTree } from "../../../worktree/rescue/work-tree.js";
import { SAVE_FIRST, warnOfGaps } from "./gaps.js";
import { asSent, type Parcel } from "./parcel.js";
import { hasExpired } from "./refs.js";
import { secretFinder, type SecretFinder } from "./secrets.js";

export interface TravellingFile {
  path: string;
  change: "added" | "modified" | "deleted";
  bytes: number;
  /** Why it would have stayed behind, had it not been named. */
  despite?: string;
}

export interface WithheldFile {
  path: string;
  reason: string;
  /** Whether naming it would send it. */
  canBeNamed: boolean;
}

/** What goes with a push or an export. */
export interface FilesReport {
  /** The id of the checkpoint that the files are from. */
  checkpoint: string;
  sent: TravellingFile[];
  withheld: WithheldFile[];
}

export interface ChosenFiles {
  entry: Entry;
  parcel: Parcel;
  report: FilesReport;
}

/** The files of this branch's latest shareable checkpoint. With no such checkpoint, it only warns. */
export async function chooseFiles(
  repo: Repository,
  paths: readonly string[] = [],
): Promise<ChosenFiles | undefined> {
  const [log, present] = await Promise.all([openLog(repo), readPresent(repo)]);
  if (!present) {
    throw new UserError("there is no git work tree here, and only those have their files kept", {
      hint: "leave out --with-files",
    });
  }
  const entry = await latestShareable(log, present);
  const store = new RescueStore(repo);
  const saved = entry ? await filesOf(present, store, entry) : NO_CHECKPOINT;
  const files = typeof saved === "string" ? [] : saved;
  const names = files.map(({ name }) => name);
  const findSecret = await secretFinder(log, present, names);
  const chosen = entry && (await sortOut(store, { entry, files }, paths, findSecret));
  if (typeof saved === "string") {
    const hint = present.status.items.length > 0 ? SAVE_FIRST : undefined;
    repo.reporter.warn(`there are no files to send: ${saved}`, hint);
  } else if (chosen) await warnOfGaps(present, chosen.entry, saved);
  return chosen;
}

const GONE = "its copy has expired or was purged";
const NO_CHECKPOINT = "no shareable checkpoint of this branch was saved in this clone";

function latestShareable(log: Log, { repo, status }: Present): Promise<Entry | undefined> {
  // Every worktree with a detached HEAD would count as being on the same branch.
  const place = status.branch === null ? [key.worktree(repo.root)] : [];
  return log.first({
    keys: [key.madeHere, key.shareable, key.kind("snapshot"), key.branch(status.branch), ...place],
  });
}

/** A checkpoint's files as they were on disk, or the reason why there are none. */
async function filesOf(
  { repo, status }: Present,
  store: RescueStore,
  entry: Entry,
): Promise<SavedFile[] | string> {
  const latest = `the latest shareable checkpoint, ${entry.id},`;
  const listed = readManifest(store, entry);
  if (!listed) return `${latest} has none (${whyNoFiles(repo, entry)})`;
  if (hasExpired(repo, entry)) return `${latest} is older than checkpoint.rescueDays`;
  const [tree, atHead] = [new WorkTree(repo), new CommitFiles(repo, status.head)];
  const files = listed.filter(({ work, base }) => !tree.same(work, base));
  if (files.length === 0) return `${latest} has changes only in the index`;
  for (const { name, work } of files) if (!tree.same(await atHead.get(name), work)) return files;
  return `the files of ${latest} have all been committed`;
}

async function sortOut(
  store: RescueStore,
  { entry, files }: Rescued,
  paths: readonly string[],
  findSecret: SecretFinder,
): Promise<ChosenFiles> {
  const judged = await Promise.all(
    files.map(async (file) => {
      const content = file.work ? await store.read(file.work.oid) : undefined;
      const secret = content === null ? undefined : await findSecret(file.name, content);
      return { file, path: pathOf(file.name), content, secret };
    }),
  );
  const { isNamed, isWanted } = readPaths(store.repo, entry, judged, paths);
  const parcel: Parcel = { files: [], contents: new Map() };
  const report: FilesReport = { checkpoint: entry.id, sent: [], withheld: [] };
  for (const { file, path, content, secret } of judged.filter(({ path }) => isWanted(path))) {
    const { name, work, base } = file;
    if (content === null) {
      report.withheld.push({ path, reason: GONE, canBeNamed: false });
    } else if (secret && !isNamed(path)) {
      report.withheld.push({ path, reason: secret, canBeNamed: true });
    } else {
      const bytes = content?.length ?? 0;
      if (work && content) parcel.contents.set(work.oid, content);
      parcel.files.push({ name, work: work && asSent(work, bytes), base });
      const change = !work ? "deleted" : base ? "modified" : "added";
      report.sent.push({ path, change, bytes, ...(secret && { despite: secret }) });
    }
  }
  for (const { path, reason } of entry.rescue?.skipped ?? []) {
    if (!isWanted(path) || judged.some((file) => file.path === path)) continue;
    report.withheld.push({ path, reason: `not kept: ${reason}`, canBeNamed: false });
  }
  return { entry, parcel, report };
}

/**
 * Naming a file that has a secret adds it to the rest, since the next push replaces the last. Any
 * other path narrows the choice, as in git. A folder or a pattern never lets a secret go.
 */
function readPaths(
  repo: Repository,
  entry: Entry,
  files: { path: string; secret: string | undefined }[],
  paths: readonly string[],
): Record<"isNamed" | "isWanted", (path: string) => boolean> {
  const given = paths.map((typed) => {
    const matches = pathMatcher(repo, typed);
    if (files.some(({ path }) => matches(path)))
      return { matches, exact: fromRoot(repo, resolve(repo.layout.cwd, typed)) };
    throw new NegativeAnswer(`checkpoint ${entry.id} holds no '${describePath(typed)}'`, {
      hint: "only uncommitted files that git does not ignore are kept; if it is new, save again first",
    });
  });
  const onlyAdds = given.every(({ exact }) =>
    files.some(({ path, secret }) => secret && path === exact),
  );
  return {
    isNamed: (path) => given.some(({ exact }) => exact === path),
    isWanted: (path) => onlyAdds || given.some(({ matches }) => matches(path)),
  };
}
