import type { GitState } from "../entry/fields/git.js";
import { remoteHeadBranch } from "../git/head.js";
import { firstMoveTime, readReflog, readReflogFile, type Move } from "../git/reflog.js";
import type { Repository } from "../git/repository.js";
import { defined } from "../support/json.js";

/** Where a branch began. */
export interface Cut {
  branch: string | null;
  /** Undefined when only the commit is known. */
  from?: string;
  commit: string;
  time: number;
  /** True when only a switch shows it, and the branch may have been cut from another at that commit. */
  isGuess?: boolean;
}

/** A commit that a branch has stood at. */
export interface Tip {
  oid: string;
  /** Whether it is work of the branch's own. Undefined when nothing says. */
  own?: boolean;
}

const CHECKOUT = /^checkout: moving from (\S+) to (\S+)$/;
const RENAME = /^Branch: (?:renamed|copied) refs\/heads\/(\S+) to refs\/heads\/(\S+)$/;
const CREATION = /^branch: Created from (\S+)$/;
const MAKES_COMMIT = /^(?:commit|cherry-pick|revert|am)\b(?! \(merge\))/;
const BYTES_AT_SAVE = 2 ** 16;

/** The usual names of a main line. */
export const TRUNKS = ["main", "master", "trunk"];

/** A branch's name without the folder of its ref, or of a remote that this clone has. */
export function branchNamed(repo: Repository, name: string): string {
  const short = name.replace(/^(?:refs\/)?(?:heads|remotes)\//, "");
  const remote = short.slice(0, Math.max(0, short.indexOf("/")));
  if (!remote || repo.config.text(`remote.${remote}.url`) === undefined) return short;
  const branch = short.slice(remote.length + 1);
  return (branch === "HEAD" && remoteHeadBranch(repo, remote)) || branch;
}

/** The tips in some moves of one branch, oldest first. */
export function tipsIn(repo: Repository, branch: string, moves: readonly Move[]): Tip[] {
  const known = new Map<string, boolean | undefined>();
  let own: boolean | undefined;
  return moves.map((move) => {
    own = known.get(move.oid) ?? isOwnAfter(repo, branch, move, own);
    known.set(move.oid, own);
    return { oid: move.oid, own };
  });
}

function isOwnAfter(
  repo: Repository,
  branch: string,
  { oid, message }: Move,
  before: boolean | undefined,
): boolean | undefined {
  if (MAKES_COMMIT.test(message)) return true;
  const onto = /^(?:rebase|pull).*\(finish\): \S+ onto (\w+)/.exec(message)?.[1];
  // A rebase that replayed nothing ends on the other branch's commit.
  if (onto) return onto !== oid;
  const source = sourceOf(repo, branch, message);
  if (source) return branchNamed(repo, source) === branch ? undefined : false;
  // A merge counts as the branch's own work only if the tip before it did.
  return /^commit \(merge\)|: Merge made by/.test(message) ? before : undefined;
}

/** The branch whose commit a move took as it was. */
function sourceOf({ config }: Repository, branch: string, message: string): string | undefined {
  const pulled = /^pull\b(.*): Fast-forward/i.exec(message)?.[1];
  if (pulled !== undefined)
    return (
      pulled.split(" ").filter((word) => /^[^-]/.test(word))[1] ??
      config.text(`branch.${branch}.merge`)
    );
  const named =
    /^(?:branch: (?:Created from|Reset to)|reset: moving to) (\S+)$|^merge (\S+): Fast-forward/.exec(
      message,
    );
  const source = named?.[1] ?? named?.[2];
  // A reset to a hash, or to a commit behind HEAD, may well land on the branch's own work.
  return message.startsWith("reset") && (source?.includes("HEAD") || !isBranchName(source ?? ""))
    ? undefined
    : source;
}

/** Where a branch began, by its own reflog and HEAD's. Undefined for one that began in another clone. */
export function cutIn(
  repo: Repository,
  branch: string,
  moves: readonly Move[],
  headMoves: () => readonly Move[],
): Cut | undefined {
  const [first] = moves;
  const source = CREATION.exec(first?.message ?? "")?.[1];
  if (!first || source === undefined) return undefined;
  const names = [branch, ...renamesIn(moves).flatMap(({ from }) => from ?? [])];
  const named = branchNamed(repo, source);
  if (names.includes(named)) return undefined;
  const cut = {
    branch,
    commit: first.oid,
    time: firstMoveTime(repo, `refs/heads/${branch}`, first),
  };
  // A name such as FETCH_HEAD gives the commit, and says nothing of its branch.
  const isNamed = isBranchName(named) && !/^(?:[A-Z]+_)?HEAD$/.test(named);
  if (source !== "HEAD") return isNamed ? { ...cut, from: named } : cut;
  const switched = headMoves().find(
    ({ oid, time, message }) =>
      oid === first.oid && time >= first.time && names.includes(CHECKOUT.exec(message)?.[2] ?? ""),
  );
  const from = CHECKOUT.exec(switched?.message ?? "")?.[1];
  return from && isBranchName(from) ? { ...cut, from } : cut;
}

const isBranchName = (name: string): boolean => !/^[0-9a-f]{7,64}$|[~^@:]|^refs\//.test(name);

/** A branch under a new name is cut from itself under the old one. */
export function renamesIn(moves: readonly Move[]): Cut[] {
  return moves.flatMap(({ oid, time, message }) => {
    const [, from, branch] = RENAME.exec(message) ?? [];
    return branch && /[^0]/.test(oid) ? { branch, from, commit: oid, time: time + 999 } : [];
  });
}

/** The names that a branch has had, the latest first. */
export async function formerNames(repo: Repository, branch: string): Promise<string[]> {
  const renames = (await readReflog(repo, `refs/heads/${branch}`)).filter(({ message }) =>
    message.startsWith("Branch: renamed"),
  );
  return renamesIn(renames)
    .flatMap(({ from }) => from ?? [])
    .reverse();
}

/** What HEAD's reflog remembers of branches, also of those that are gone. */
export interface Visits {
  moves: Map<string, Move[]>;
  /** Each first switch to a branch that left HEAD where it was. */
  cuts: Cut[];
  /** The last time that HEAD left a branch for no branch. */
  detachment?: Cut;
}

export function visitsIn(headMoves: readonly Move[]): Visits {
  const visits: Visits = { moves: new Map(), cuts: renamesIn(headMoves) };
  const add = (branch: string, ...moves: Move[]): void =>
    void (visits.moves.get(branch)?.push(...moves) ?? visits.moves.set(branch, moves));
  // Until the first switch names it, the moves are those of an unknown branch.
  let waiting: Move[] | undefined = [];
  let current: string | undefined;
  let onto = "";
  for (const [at, move] of headMoves.entries()) {
    const { oid, time, message } = move;
    const [, from, to] = CHECKOUT.exec(message) ?? [];
    const rebased = /\(finish\): returning to refs\/heads\/(\S+)/.exec(message)?.[1];
    if (from && to) {
      if (waiting) add(from, ...waiting);
      const isNew = !visits.moves.has(to) && headMoves[at - 1]?.oid === oid && isBranchName(to);
      const cut = { from, commit: oid, time: time + 999 };
      if (isNew) visits.cuts.push({ ...cut, branch: to, isGuess: true });
      if (isBranchName(from)) visits.detachment = { ...cut, branch: null };
      add(to, isNew ? { ...move, message: `branch: Created from ${from}` } : move);
      [current, waiting] = [to, undefined];
    } else if (rebased)
      add((current = rebased), { ...move, message: `rebase (finish): ${rebased} onto ${onto}` });
    else if (/^(?:rebase|pull)[^:]*\(start\)/.test(message)) {
      if (current) visits.detachment = { branch: null, from: current, commit: oid, time: Infinity };
      onto = oid;
    } else if (RENAME.test(message) || /^(?:rebase|pull)[^:]*\(/.test(message)) continue;
    else if (current) add(current, move);
    else waiting?.push(move);
  }
  return visits;
}

/** What a checkpoint records of its branch, since no other clone has the reflog that says it. */
export function branchOrigin(
  repo: Repository,
  branch: string | null,
  head: string | null,
): Pick<GitState, "cut" | "ownHead"> {
  if (branch === null || TRUNKS.includes(branch)) return {};
  const moves = readReflogFile(repo, `refs/heads/${branch}`, BYTES_AT_SAVE);
  const cut =
    renamesIn(moves).at(-1) ??
    cutIn(repo, branch, moves, () => readReflogFile(repo, "HEAD", BYTES_AT_SAVE));
  const tip = tipsIn(repo, branch, moves).at(-1);
  return defined({
    cut:
      cut && defined({ at: new Date(cut.time).toISOString(), commit: cut.commit, from: cut.from }),
    ownHead: tip?.oid === head ? tip.own : undefined,
  });
}
