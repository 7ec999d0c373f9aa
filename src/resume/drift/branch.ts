import type { Entry } from "../../entry/schema.js";
import type { GitObject } from "../../git/object-reader.js";
import type { Repository } from "../../git/repository.js";
import { groupBy, unique } from "../../support/lists.js";
import { versionsCommitted, type CommittedVersion } from "./committed.js";
import { ask, CLOCK_SLACK_SECONDS, contains, distance, movesOf, savedSecond } from "./graph.js";
import type { Present } from "./present.js";

export interface BranchDrift {
  then: string | null;
  now: string | null;
  switched: boolean;
  deleted: boolean;
  mergedInto?: string;
  /** How the checkpoint's commit left its branch. `rewritten` is when no reflog says. */
  rewrite?: "amended" | "rebased" | "reset" | "rewritten";
  /** Commits added to the checkpoint's branch, when that is not the current one. */
  added?: number;
}

const TRUNKS = ["main", "master"];
const BRINGS_COMMITS = /^(merge|pull|fetch|update by push|commit \(merge\))/;

/** What became of the checkpoint's branch. `toHead` is the distance from its commit to HEAD. */
export async function branchDrift(
  { repo, status }: Present,
  entry: Entry,
  start: string | null,
  toHead: Promise<[number, number]>,
): Promise<BranchDrift> {
  const then = entry.git?.branch ?? null;
  const drift = { then, now: status.branch, switched: then !== status.branch, deleted: false };
  // Of a branch in someone else's clone, ours can tell nothing.
  if (then === null || entry.sharedBy) return drift;
  const tip = await repo.objects.resolve(`refs/heads/${then}`);
  const [[dropped, added], mergedInto] = await Promise.all([
    drift.switched ? distance(repo, start, tip) : toHead,
    findMerge(repo, entry, then, tip ?? start, status.branch),
  ]);
  const isRewritten = tip && (dropped > 0 || (entry.git?.head && !start));
  return {
    ...drift,
    deleted: drift.switched && !tip && !!entry.git?.head,
    mergedInto,
    rewrite: isRewritten ? await rewriteOf(repo, then, start, added) : undefined,
    added: drift.switched && added > 0 ? added : undefined,
  };
}

async function rewriteOf(
  repo: Repository,
  branch: string,
  start: string | null,
  added: number,
): Promise<BranchDrift["rewrite"]> {
  const moves = await movesOf(repo, `refs/heads/${branch}`);
  const since = moves.slice(
    0,
    Math.max(
      0,
      moves.findIndex(({ oid }) => oid === start),
    ),
  );
  const did = (what: RegExp): boolean => since.some(({ message }) => what.test(message));
  if (did(/^(rebase|pull)[^:]*(\(finish\)| finished)/)) return "rebased";
  if (did(/^commit \(amend\)/)) return "amended";
  return did(/^reset/) || (start && added === 0) ? "reset" : "rewritten";
}

async function findMerge(
  repo: Repository,
  entry: Entry,
  branch: string,
  tip: string | null,
  current: string | null,
): Promise<string | undefined> {
  if (!tip || (TRUNKS.includes(branch) && branch === current)) return undefined;
  const trunks = TRUNKS.flatMap((name) => [`refs/heads/${name}`, `refs/remotes/origin/${name}`]);
  const refs = unique([...(current ? [`refs/heads/${current}`] : []), ...trunks]);
  const others = refs.filter(
    (ref) => ref.replace(/^refs\/(heads|remotes\/origin)\//, "") !== branch,
  );
  // While the user is still on the branch, a search for a squash would slow every resume.
  const isMerged = async (ref: string): Promise<boolean> =>
    (await tookIn(repo, ref, entry, tip)) ||
    (branch !== current && !TRUNKS.includes(branch) && (await squashedInto(repo, ref, entry, tip)));
  const merged = await Promise.all(others.map(isMerged));
  return others.find((_, at) => merged[at])?.replace(/^refs\/\w+\//, "");
}

/** A ref that merely holds the commit may have been made from it, so its reflog must agree. */
async function tookIn(repo: Repository, ref: string, entry: Entry, tip: string): Promise<boolean> {
  const [top, merged] = await Promise.all([ref, tip].map((name) => repo.objects.read(name)));
  // Usually the branch is simply ahead, and the dates say so without another git process.
  if (!top || !merged || commitTime(top) < commitTime(merged) - CLOCK_SLACK_SECONDS) return false;
  const [holds, moves] = await Promise.all([contains(repo, top.oid, tip), movesOf(repo, ref)]);
  if (!holds) return false;
  if (moves.some(({ message }) => message.startsWith(`merge ${entry.git?.branch}:`))) return true;
  const first = moves.findLastIndex(
    ({ seconds, message }) => seconds >= savedSecond(entry) && BRINGS_COMMITS.test(message),
  );
  // A clone's first position is in no line of the reflog, but git can still name it.
  const before = first < 0 ? "" : await ask(repo, "rev-list", "-n1", `${ref}@{${first + 1}}`);
  return before !== "" && !(await contains(repo, before, tip));
}

/** A squash or rebase merge leaves no ancestry, but commits each file as the branch left it. */
async function squashedInto(
  repo: Repository,
  ref: string,
  entry: Entry,
  tip: string,
): Promise<boolean> {
  const top = await repo.objects.resolve(ref);
  if (!top || top === tip) return false;
  const recently = `--max-age=${savedSecond(entry) - CLOCK_SLACK_SECONDS}`;
  const [own, taken] = await Promise.all([
    versionsCommitted(repo, [tip, `^${top}`]),
    versionsCommitted(repo, [top, `^${tip}`, recently]),
  ]);
  const spell = ({ name, version }: CommittedVersion): string => `${version?.oid} ${name}`;
  const has = new Set(taken.map(spell));
  const finals = [...groupBy(own, ({ name }) => name).values()].flatMap(([last]) => last ?? []);
  // A file that the branch both added and removed is in no squash.
  const lasting = finals.filter(({ version }) => version !== null);
  return lasting.length > 0 && lasting.every((each) => has.has(spell(each)));
}

const commitTime = ({ content }: GitObject): number =>
  Number(/^committer .*> (\d+) /m.exec(content.toString("latin1"))?.[1]);
