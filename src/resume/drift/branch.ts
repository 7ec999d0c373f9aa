import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { contains, distance, movesOf } from "./graph.js";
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

/** A branch that merely holds the commit may have been made from it, so the reflog must agree. */
async function findMerge(
  repo: Repository,
  entry: Entry,
  branch: string,
  tip: string | null,
  current: string | null,
): Promise<string | undefined> {
  if (!tip || (TRUNKS.includes(branch) && branch === current)) return undefined;
  const names = [...new Set([...(current ? [current] : []), ...TRUNKS])];
  const candidates = [
    ...names.filter((name) => name !== branch).map((name) => [name, `refs/heads/${name}`]),
    ...TRUNKS.filter((name) => name !== branch).map((name) => [
      `origin/${name}`,
      `refs/remotes/origin/${name}`,
    ]),
  ];
  const savedAt = Math.floor(createdTime(entry) / 1000);
  const check = async ([name, ref = ""]: string[]): Promise<string | undefined> => {
    const oid = await repo.objects.resolve(ref);
    if (!oid) return undefined;
    const moves = await movesOf(repo, ref);
    const named = moves.some(({ message }) => message.startsWith(`merge ${branch}:`));
    const first = moves.findLastIndex(
      ({ seconds, message }) =>
        seconds >= savedAt && /^(merge|pull|fetch|update by push|commit \(merge\))/.test(message),
    );
    const before = first < 0 ? undefined : moves[first + 1]?.oid;
    if (!named && !before) return undefined;
    const [now, earlier] = await Promise.all([
      contains(repo, oid, tip),
      !named && !!before && contains(repo, before, tip),
    ]);
    return now && !earlier ? name : undefined;
  };
  return (await Promise.all(candidates.map(check))).find(Boolean);
}
