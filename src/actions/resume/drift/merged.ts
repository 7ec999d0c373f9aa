import { createdSecond } from "../../../entry/record.js";
import type { Entry } from "../../../entry/schema.js";
import { readCommit } from "../../../git/commits.js";
import { versionsCommitted, type CommittedVersion } from "../../../git/file-history.js";
import type { Repository } from "../../../git/repository.js";
import { isAncestor, listParents, listReadableCommits } from "../../../git/revisions.js";
import { key } from "../../../log/keys.js";
import { openLog } from "../../../log/log.js";
import { groupBy, unique } from "../../../support/lists.js";
import { memoised } from "../../../support/memoised.js";
import { findLinks, vouchesFor } from "../../../threads/links.js";
import { CLOCK_SLACK_SECONDS, movesOf } from "./graph.js";

const TRUNKS = ["main", "master"];
const BRINGS_COMMITS = /^(merge|pull|fetch|update by push|commit \(merge\))/;
const MAKES_COMMIT = /^(commit|cherry-pick|revert|am)\b/;

/** A checkpoint's branch, as far as this clone knows it. */
interface Source {
  entry: Entry;
  branch: string;
  /** Its last known commit, which may not be in this clone. */
  tip: string;
  isCurrent: boolean;
}

/**
 * Names the current branch or main line that has merged a checkpoint's branch since it was saved.
 * `Reach` asks something else: whether a history has the checkpoint's work, however long ago it came.
 */
export async function findMerge(
  repo: Repository,
  entry: Entry,
  branch: string,
  current: string | null,
): Promise<string | undefined> {
  if (TRUNKS.includes(branch) && (branch === current || entry.sharedBy)) return undefined;
  const trunks = TRUNKS.flatMap((name) => [`refs/heads/${name}`, `refs/remotes/origin/${name}`]);
  const refs = unique([...(current ? [`refs/heads/${current}`] : []), ...trunks]).filter(
    (ref) => ref.replace(/^refs\/(heads|remotes\/origin)\//, "") !== branch,
  );
  const [tip, tops] = await Promise.all([
    lastKnownCommit(repo, entry, branch),
    Promise.all(refs.map((ref) => readCommit(repo, ref))),
  ]);
  if (!tip) return undefined;
  const source = { entry, branch, tip, isCurrent: branch === current };
  const tipTime = (await readCommit(repo, tip))?.committed ?? 0;
  const isCopiedInto = memoised((top: string) => copiedInto(repo, top, source));
  const merged = refs.map(async (ref, at) => {
    const top = tops[at];
    // Usually the branch is simply ahead, and the dates say so without another git process.
    if (!top || top.committed < tipTime - CLOCK_SLACK_SECONDS) return false;
    if (await isAncestor(repo, tip, top.oid)) return mergedItSince(repo, ref, source);
    if (TRUNKS.includes(branch) || top.committed < createdSecond(entry) - CLOCK_SLACK_SECONDS) {
      return false;
    }
    return isCopiedInto(top.oid);
  });
  const results = await Promise.all(merged);
  return refs.find((_, at) => results[at])?.replace(/^refs\/\w+\//, "");
}

async function lastKnownCommit(
  repo: Repository,
  entry: Entry,
  branch: string,
): Promise<string | null> {
  const local = await repo.objects.resolve(`refs/heads/${branch}^{commit}`);
  if (local && !entry.sharedBy) return local;
  // A checkpoint is often saved before the commit that takes its work, and a link names that.
  const log = await openLog(repo);
  const links = await findLinks(log, { keys: [key.target(entry.id)] });
  const head = entry.git?.head;
  const known =
    links.find((link) => vouchesFor(log, link, entry))?.record.commit ??
    (head && ((await repo.objects.resolve(`${head}^{commit}`)) ?? head));
  if (!known) return null;
  // A branch of the same name may hold other work altogether.
  const remote = entry.sharedBy?.remote ?? "origin";
  const fetched = await repo.objects.resolve(`refs/remotes/${remote}/${branch}^{commit}`);
  for (const tip of [fetched, local]) if (tip && (await isAncestor(repo, known, tip))) return tip;
  return known;
}

/** Whether a ref got the tip by a merge. It may instead have always had it, or been cut from it. */
async function mergedItSince(repo: Repository, ref: string, source: Source): Promise<boolean> {
  const { entry, branch, tip } = source;
  const [moves, own] = await Promise.all([
    movesOf(repo, ref),
    entry.sharedBy ? [] : movesOf(repo, `refs/heads/${branch}`),
  ]);
  const first = moves.findLastIndex(
    ({ time, message }) => time / 1000 >= createdSecond(entry) && BRINGS_COMMITS.test(message),
  );
  // A teammate's branch may have been merged before this clone was made.
  if (!entry.sharedBy) {
    // A clone's first position is in no line of the reflog, but git can still name it.
    const range = { from: `${ref}@{${first + 1}}`, max: 1 };
    const [before] = first < 0 ? [] : await listReadableCommits(repo, range);
    if (!before || (await isAncestor(repo, tip, before))) return false;
  }
  // A branch that was only cut, and has no commits of its own, has nothing to merge.
  if (own.some(({ message }) => MAKES_COMMIT.test(message))) return true;
  const cutFrom = /^branch: Created from (.*)/.exec(own.at(-1)?.message ?? "")?.[1];
  if (cutFrom !== undefined && !cutFrom.endsWith(`/${branch}`)) return false;
  const since = moves.slice(0, first + 1);
  if (since.some(({ message }) => message.startsWith(`merge ${branch}:`))) return true;
  return (await cameByMergeCommit(repo, ref, tip)) || wasMadeOn(repo, source);
}

/** Whether a merge commit brought a commit in, as opposed to its being a first parent. */
async function cameByMergeCommit(repo: Repository, ref: string, commit: string): Promise<boolean> {
  const range = { from: ref, not: [commit], firstParent: true };
  const parent = (await listParents(repo, range).catch(() => [])).at(-1)?.parents[0];
  return parent !== undefined && parent !== commit;
}

async function wasMadeOn(repo: Repository, { branch, tip }: Source): Promise<boolean> {
  const keys = [key.kind("commit"), key.commit(tip), key.branch(branch)];
  return !!(await (await openLog(repo)).first({ keys }));
}

/** Looks for a squash or a rebase merge, which ancestry does not show. */
async function copiedInto(repo: Repository, top: string, source: Source): Promise<boolean> {
  const { wasCopiedInto } = await import("../../why/copied.js");
  const results = await Promise.all([
    wasCopiedInto(repo, source.tip, top, source.entry),
    // While the user is still on the branch, a second search would slow most resumes.
    !source.isCurrent && committedEachFile(repo, top, source),
  ]);
  return results.includes(true);
}

/** A squash with more in it has another patch id, but may commit each file as the branch left it. */
async function committedEachFile(
  repo: Repository,
  top: string,
  { entry, tip }: Source,
): Promise<boolean> {
  const since = createdSecond(entry) - CLOCK_SLACK_SECONDS;
  const [own, taken] = await Promise.all([
    versionsCommitted(repo, { from: tip, not: [top] }),
    versionsCommitted(repo, { from: top, not: [tip], since }),
  ]);
  const spell = ({ name, version }: CommittedVersion): string => `${version?.oid} ${name}`;
  const has = new Set(taken.map(spell));
  const finals = [...groupBy(own, ({ name }) => name).values()].flatMap(([last]) => last ?? []);
  // A file that the branch both added and removed is in no squash.
  const lasting = finals.filter(({ version }) => version !== null);
  return lasting.length > 0 && lasting.every((each) => has.has(spell(each)));
}
