import { readCommits } from "../../git/commits.js";
import type { Diff } from "../../git/diffs.js";
import { readHeadSteps, type HeadStep } from "../../git/reflog.js";
import type { Repository } from "../../git/repository.js";
import { diffsOf } from "../why/relations.js";

const MAX_STEPS = 2000;
const STARTS = /\(start\): |^rebase: checkout /;
const ONLY_MOVES = /\((start|reset|finish)\): |: fast-forward$|^rebase: checkout /;
const FOLDS = /\((fixup|squash)\): /;
const BY_HAND = /^(commit|reset|checkout|cherry-pick|revert)[^:]*: /;

/**
 * Takes out of a rebase's report the commits that it left out. Git reports a skipped or emptied
 * commit as rewritten to wherever HEAD stood, just as it reports a fixup. Only the reflog tells
 * them apart, since a commit that is left out moves nothing.
 */
export async function withoutDropped(
  repo: Repository,
  reported: Map<string, string[]>,
): Promise<Map<string, string[]>> {
  const steps = await stepsOfRebase(repo);
  const rewrites = new Map<string, string[]>();
  for (const [to, originals] of reported) {
    const held = await heldBy(repo, to, originals, stepsThatBuilt(to, steps));
    if (held.length > 0) rewrites.set(to, held);
  }
  return rewrites;
}

/** Oldest first. */
async function stepsOfRebase(repo: Repository): Promise<HeadStep[]> {
  const steps = await readHeadSteps(repo, MAX_STEPS);
  const start = steps.findIndex(({ action }) => STARTS.test(action));
  return steps.slice(0, start < 0 ? undefined : start + 1).reverse();
}

/** The step that first reached a commit, after those that made the drafts which it amends. */
function stepsThatBuilt(oid: string, steps: HeadStep[]): HeadStep[] {
  const end = steps.findIndex((step) => step.oid === oid);
  let start = end;
  while (start > 0 && steps[start - 1]?.parents === steps[end]?.parents) start--;
  return end < 0 ? [] : steps.slice(start, end + 1);
}

async function heldBy(
  repo: Repository,
  to: string,
  originals: string[],
  steps: HeadStep[],
): Promise<string[]> {
  const [first, ...later] = steps;
  if (first && steps.every(({ action }) => ONLY_MOVES.test(action))) return [];
  const replayed = !!first && !BY_HAND.test(first.action);
  // A fixup that stopped on a conflict ends as a `continue`, as does a mere edit of the message.
  const folds = later.filter(
    ({ action, tree }, at) =>
      FOLDS.test(action) || (action.includes("(continue): ") && tree !== steps[at]?.tree),
  ).length;
  const picked = originals.slice(0, replayed ? 1 : 0);
  const others = originals.slice(picked.length);
  if (others.length <= folds) return originals;
  const byHand = !first || steps.some(({ action }) => BY_HAND.test(action));
  if (folds === 0 && !byHand) return picked;
  // The reflog does not say which were folded in, or what the user put in, so the content must.
  const ranked = await byLikeness(repo, to, others);
  const held = ranked.filter(({ oid, likeness, sharesFile }, at) => {
    // A conflict that the user resolves and commits may keep neither the lines nor the message.
    if (first && !replayed && oid === originals[0]) return sharesFile;
    // After an edit by hand, a commit counts as folded in if over half of its lines are there.
    return at < folds || (byHand && likeness > 0.5);
  });
  return [...picked, ...others.filter((oid) => held.some((each) => each.oid === oid))];
}

interface Likeness {
  oid: string;
  /** How much of the original's change the new commit holds, from 0 to 1. */
  likeness: number;
  sharesFile: boolean;
}

/** Compares some originals with a new commit. The likeliest comes first. */
async function byLikeness(repo: Repository, to: string, originals: string[]): Promise<Likeness[]> {
  const [made, ...commits] = await readCommits(repo, [to, ...originals]);
  if (!made) return [];
  const [result, ...diffs] = (await diffsOf(repo, [made, ...commits])) as [Diff, ...Diff[]];
  const [lines, paths] = [outcomeOf(result), new Set(result.files.map(({ path }) => path))];
  const likenesses = commits.map(({ oid, authored, subject }, at): Likeness => {
    const diff = diffs[at] as Diff;
    const own = [...outcomeOf(diff)];
    const isSame = authored === made.authored && subject === made.subject;
    return {
      oid,
      likeness: isSame ? 1 : own.filter((line) => lines.has(line)).length / (own.length || 1),
      sharesFile: diff.files.some(({ path }) => paths.has(path)),
    };
  });
  return likenesses.sort((a, b) => b.likeness - a.likeness);
}

/** The lines that a change adds. One that adds none is known by the files that it leaves. */
function outcomeOf({ files, patch }: Diff): Set<string> {
  const added = patch?.match(/^\+(?!\+\+ ).*\S.*/gm);
  return new Set(added ?? files.map(({ path, after }) => `${after} ${path}`));
}
