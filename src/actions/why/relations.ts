import { isBare } from "../../entry/describe.js";
import type { Change } from "../../entry/fields/git.js";
import { createdSecond } from "../../entry/record.js";
import type { Entry, Link } from "../../entry/schema.js";
import { projectionMatcher } from "../../formats/list.js";
import type { Commit } from "../../git/commits.js";
import { readDiffs, type Diff } from "../../git/diffs.js";
import type { Repository } from "../../git/repository.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import type { Stored } from "../../log/replay.js";
import { unique } from "../../support/lists.js";
import { SECONDS_IN } from "../../support/time.js";
import { findLinks, vouchesFor } from "../../threads/links.js";

/** The most checkpoints that one commit, or one squashed branch, is tied to. The newest win. */
export const MAX_PER_COMMIT = 200;

/** A longer branch is linked commit by commit, but not as one squash. */
export const MAX_SQUASHED_COMMITS = 250;

/** How far apart a commit and a checkpoint may be when no file ties them together. */
export const NEARBY_SECONDS = SECONDS_IN.day;

/** Whether an entry is somebody's checkpoint, as opposed to a commit's own entry or a timer's. */
export function isCheckpoint(entry: Entry): boolean {
  return entry.kind !== "commit" && (!entry.automatic || !isBare(entry));
}

/** The changes that an entry recorded, without the files that we render. */
export function workOf(repo: Repository, entry: Entry): Change[] {
  const isProjection = projectionMatcher(repo);
  return (entry.git?.changes ?? []).filter(({ path }) => !isProjection(path));
}

export function pathsOf(changes: readonly Change[]): string[] {
  return changes.flatMap(({ path, from }) => (from === undefined ? path : [path, from]));
}

/** What each commit changed from its first parent. */
export function diffsOf(repo: Repository, commits: Commit[]): Promise<Diff[]> {
  const requests = commits.map(({ oid, parents }) => ({ commit: oid, base: parents[0] }));
  return readDiffs(repo, requests);
}

/** Keeps the checkpoints that no link names. */
export async function unlinked(log: Log, entries: Entry[]): Promise<Entry[]> {
  if (entries.length === 0) return [];
  const links = await findLinks(log, { anyOf: entries.map(({ id }) => key.target(id)) });
  const names = (link: Stored<Link>, entry: Entry): boolean =>
    link.record.entries.includes(entry.id) && vouchesFor(log, link, entry);
  return entries.filter((entry) => !links.some((link) => names(link, entry)));
}

/** The patch ids in our own hooks' links to a commit. Undefined when they worked out none. */
export function ownPatchIds(links: Stored<Link>[]): string[] | undefined {
  const own = links.filter(({ origin, record }) => !origin && record.patchIds);
  return own.length > 0 ? unique(own.flatMap(({ record }) => record.patchIds ?? [])) : undefined;
}

/** The checkpoints among some ids that a link is trusted about, newest first. */
export async function entriesOf(log: Log, link: Stored<Link>, ids: string[]): Promise<Entry[]> {
  if (ids.length === 0) return [];
  const entries = await log.list({ anyOf: ids.slice(-MAX_PER_COMMIT).map(key.id) });
  return entries.filter((entry) => vouchesFor(log, link, entry));
}

/** The checkpoints saved while HEAD was at a commit, newest first: anyone's, or by some addresses. */
export async function checkpointsOn(
  log: Log,
  commit: string,
  emails?: readonly string[],
): Promise<Entry[]> {
  const isWanted = (author: string): boolean =>
    !!emails?.some((email) => author.toLowerCase().endsWith(`<${email}>`));
  const anyOf = emails ? log.authorKeys(isWanted) : [key.explicit, key.meaningful];
  return log.list({
    keys: [key.commit(commit)],
    anyOf,
    where: isCheckpoint,
    limit: MAX_PER_COMMIT,
  });
}

/**
 * Whether a checkpoint saved on top of a commit is about that commit: it came soon after, and no
 * other work was under way. Untracked files count as work only if they have been committed since,
 * even by a commit that was then dropped.
 */
export async function looksBack(log: Log, entry: Entry, committed: number): Promise<boolean> {
  const { repo } = log;
  const work = workOf(repo, entry);
  if (createdSecond(entry) - committed > NEARBY_SECONDS) return false;
  if (work.some(({ status }) => status !== "??")) return false;
  if (work.length === 0) return true;
  const links = await findLinks(log, { keys: [key.target(entry.id)] });
  const linked = links.flatMap((link) => (vouchesFor(log, link, entry) ? link.record.commit : []));
  // A commit that took its files may be gone, and then its link is all that is left to show it.
  if ((await Promise.all(linked.map((oid) => repo.objects.resolve(oid)))).includes(null))
    return false;
  const tips = ["HEAD", `refs/heads/${entry.git?.branch ?? ""}`, ...linked];
  const names = work.slice(0, 20).flatMap(({ path }) => tips.map((tip) => `${tip}:${path}`));
  const tracked = await Promise.all(names.map((name) => repo.objects.resolve(name)));
  return tracked.every((oid) => oid === null);
}
