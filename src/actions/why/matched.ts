import { allPatchIds, type Combined } from "../../entry/fields/link.js";
import type { Entry, Link } from "../../entry/schema.js";
import { readCommit, readCommits, type Commit } from "../../git/commits.js";
import { patchIds as idsOf } from "../../git/patch-ids.js";
import { listReadableCommits, mergeBase } from "../../git/revisions.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import type { Stored } from "../../log/replay.js";
import { SKEW_MS } from "../../threads/history.js";
import { findLinks, vouchesFor } from "../../threads/links.js";
import { lookingBack } from "./direct.js";
import { checkpointsOn, diffsOf, entriesOf, MAX_SQUASHED_COMMITS } from "./relations.js";

export interface Match {
  entry: Entry;
  by: "patch-id" | "combined-patch-id" | "cherry-pick-line";
  /** The commit that the checkpoint was linked to, or the tip of the squashed branch. */
  original: string;
}

export const CLOCK_SKEW_SECONDS = SKEW_MS / 1000;

/** The checkpoints of other commits that made the same change as this one. */
export async function matchedTo(log: Log, commit: Commit, patchIds: string[]): Promise<Match[]> {
  const anyOf = [...patchIds.map(key.patch), ...commit.pickedFrom.map(key.commit)];
  const links = anyOf.length > 0 ? await findLinks(log, { anyOf }) : [];
  const shares = (ids: string[] = []): boolean => ids.some((id) => patchIds.includes(id));
  const matches = links.map(async (link): Promise<Match[]> => {
    const { commit: original, entries, combined = [] } = link.record;
    if (original === commit.oid) return [];
    const squashed = combined.find((range) => shares(range.patchIds));
    const same = shares(link.record.patchIds);
    const found = [
      ...(await entriesOf(log, link, squashed?.entries ?? entries)),
      ...(await savedAfter(log, link)),
      ...(squashed ? await ofOtherCommits(log, link.record, squashed) : []),
    ];
    const named = commit.pickedFrom.includes(original);
    if (found.length === 0 || !(named || (await mayBeCopy(log, commit, link.record)))) return [];
    if (!named && (await repeatsAnAncestor(log, commit, link.record))) return [];
    const by = squashed ? "combined-patch-id" : same ? "patch-id" : "cherry-pick-line";
    return found.map((entry) => ({ entry, by, original }));
  });
  return (await Promise.all(matches)).flat();
}

/** Each person's link names only their own checkpoints, so a squash needs everybody's links. */
async function ofOtherCommits(log: Log, last: Link, squashed: Combined): Promise<Entry[]> {
  // When the link lists no commits, they are read from the history, if this clone still has it.
  const range = { from: last.commit, not: [squashed.base], max: MAX_SQUASHED_COMMITS };
  const commits =
    squashed.commits?.slice(0, MAX_SQUASHED_COMMITS) ??
    (await listReadableCommits(log.repo, range)).slice(1);
  const links = commits.length > 0 ? await findLinks(log, { anyOf: commits.map(key.commit) }) : [];
  const found = links.map(async (link) => [
    ...(await savedAfter(log, link)),
    ...(await entriesOf(log, link, link.record.entries)),
  ]);
  return (await Promise.all(found)).flat();
}

/** The checkpoints saved just after a linked commit. It may be gone, so the link's time is used. */
async function savedAfter(log: Log, link: Stored<Link>): Promise<Entry[]> {
  const oid = link.record.commit;
  const onTop = (await checkpointsOn(log, oid)).filter(
    (entry) => vouchesFor(log, link, entry) && entry.author.email === link.record.author.email,
  );
  return lookingBack(log, { oid, committed: link.row.created / 1000 }, onTop);
}

/** A commit is no copy of its own ancestor or descendant, as when a flag is switched back on. */
async function mayBeCopy({ repo }: Log, commit: Commit, link: Link): Promise<boolean> {
  if (commit.committed + CLOCK_SKEW_SECONDS < (link.authored ?? 0)) return false;
  const original = await readCommit(repo, link.commit);
  const [parent] = commit.parents;
  if (!original || !parent) return true;
  // A merge holds the commits that it brings in, so it is judged by what came before it.
  const side = commit.parents.length > 1 ? parent : commit.oid;
  const base = await mergeBase(repo, original.oid, side);
  return base !== original.oid && base !== commit.oid;
}

const MAX_ANCESTORS = 50;

/** Whether an ancestor already copied the change. If so, this commit makes it for a new reason. */
async function repeatsAnAncestor({ repo }: Log, commit: Commit, link: Link): Promise<boolean> {
  const [base] = commit.parents;
  // A rebase and a cherry-pick keep the author date.
  if (!base || link.authored === undefined || link.authored === commit.authored) return false;
  const [diff] = await diffsOf(repo, [commit]);
  const path = diff?.files[0]?.path;
  if (path === undefined) return false;
  const range = { from: base, since: link.authored, paths: [path], max: MAX_ANCESTORS };
  const listed = await readCommits(repo, await listReadableCommits(repo, range));
  const earlier = listed.filter(({ committed }) => committed > (link.authored ?? 0));
  const same = diff ? idsOf(diff).filter((id) => allPatchIds(link).includes(id)) : [];
  return (await diffsOf(repo, earlier)).some((each) => idsOf(each).some((id) => same.includes(id)));
}
