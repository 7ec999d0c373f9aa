import type { Entry } from "../entry/schema.js";
import { readCommit } from "../git/commits.js";
import { isAncestor } from "../git/revisions.js";
import { key } from "../log/keys.js";
import type { Tip } from "../worktree/branch-moves.js";
import type { Ancestry } from "./ancestry.js";
import { tipOf } from "./branches.js";

/** A moment on a branch: where a checkpoint was saved, or where it passed to another branch. */
export interface Position {
  branch: string;
  head: Tip | undefined;
  time: number;
  entry: Entry;
}

export const MAX_TIPS = 4;

/**
 * Whether a commit of the position's branch is the one that it was at then, or came later.
 * `seemsOlder` says that the branch was last at this commit before it was last at the position's.
 */
export async function isAtOrAfter(
  ancestry: Ancestry,
  { head, time }: Position,
  oid: string,
  seemsOlder = false,
): Promise<boolean> {
  if (head && oid.startsWith(head.oid)) return true;
  const { repo } = ancestry.log;
  const history = await ancestry.history();
  const saved = head && (await history.get(head.oid));
  const held = await history.get(oid);
  if (saved && held && history.precedes(saved, held)) return true;
  if (saved && held && history.precedes(held, saved)) return false;
  const [commit, start] = await Promise.all([
    readCommit(repo, oid),
    head && readCommit(repo, head.oid),
  ]);
  if (!commit) return false;
  const second = Math.floor(time / 1000);
  if (commit.committed !== second) return commit.committed > second;
  if (!start) return false;
  // Within one second, a commit that a rebase has just replaced looks like one that replaces ours.
  return seemsOlder ? isAncestor(repo, start.oid, oid) : !(await isAncestor(repo, oid, start.oid));
}

/** The branch's own commits that it was at, at the position or after it. */
export async function ownTipsSince(ancestry: Ancestry, position: Position): Promise<Tip[]> {
  const { branches, clock, log } = ancestry;
  const { branch, head, time } = position;
  const [known, { latest }] = await Promise.all([
    branches.tipsOf(branch),
    branches.entriesOf(branch),
  ]);
  const laterHeads = latest
    .filter((entry) => clock.timeOf(entry) > time)
    .map(({ git }) => git?.head);
  const here = head && {
    oid: head.oid,
    own: head.own ?? known.find(({ oid }) => oid === head.oid)?.own,
  };
  const found: Tip[] = here && (await isOwn(ancestry, position, here)) ? [here] : [];
  const headAt = known.findIndex(({ oid }) => oid === head?.oid);
  for (const [at, tip] of known.slice(0, 10 * MAX_TIPS).entries()) {
    if (found.length === MAX_TIPS) break;
    if (tip.oid === head?.oid || tip.own === false) continue;
    // A commit that this clone lacks can be dated only by the checkpoints that were saved at it.
    const isLater =
      (await isAtOrAfter(ancestry, position, tip.oid, headAt >= 0 && at > headAt)) ||
      (laterHeads.includes(tip.oid) && !(await readCommit(log.repo, tip.oid)));
    if (isLater && (await isOwn(ancestry, position, tip))) found.push(tip);
  }
  return found;
}

/** Whether a commit was made on a branch. If nothing recorded that, its author and place decide. */
async function isOwn(
  ancestry: Ancestry,
  { branch, entry }: Position,
  { oid, own }: Tip,
): Promise<boolean> {
  if (own !== undefined) return own;
  const { branches, clock, log } = ancestry;
  const history = await ancestry.history();
  const held = await history.get(oid);
  if (!held) return true;
  const isByAnother = held.email !== entry.author.email.toLowerCase();
  if (isByAnother && oid === entry.git?.head) return false;
  const { first } = await branches.entriesOf(branch);
  const until = new Date(clock.timeOf(entry));
  const earlier = await log.list({ keys: [key.commit(held.oid)], until, limit: 8 });
  const wasSeenElsewhere = earlier.some(({ git }) => git?.branch !== branch);
  const wasSeenAsOwn = earlier.some((each) => each.git?.branch === branch && tipOf(each)?.own);
  if (wasSeenElsewhere && !wasSeenAsOwn) return false;
  const mainLine = (await ancestry.forkPoint())?.oid ?? history.tip;
  if (!history.isOnLine(held, mainLine)) return true;
  // A commit on the main line is where the branch began, unless the branch was fast-forwarded.
  if (isByAnother) return false;
  const isAfterFirstSave =
    !!first && first.git?.head !== held.oid && held.committed + 999 >= clock.timeOf(first);
  return (
    isAfterFirstSave ||
    (await branches.refsOf(branch)).some((ref) => ref.isRemote && ref.oid === held.oid)
  );
}
