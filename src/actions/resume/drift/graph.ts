import { readReflog, type Move } from "../../../git/reflog.js";
import type { Repository } from "../../../git/repository.js";
import { aheadBehind } from "../../../git/revisions.js";

/** How far two clocks may differ before a commit's date misleads. */
export const CLOCK_SLACK_SECONDS = 60;

/** How many commits only `from` has, and how many only `to`. */
export async function distance(
  repo: Repository,
  from: string | null,
  to: string | null,
): Promise<[number, number]> {
  if (!from || !to || from === to) return [0, 0];
  // In a shallow or damaged history git cannot count, and the rest of a brief still holds.
  const counts = await aheadBehind(repo, from, to).catch(() => undefined);
  return [counts?.ahead ?? 0, counts?.behind ?? 0];
}

/** A ref's reflog, newest first. */
export async function movesOf(repo: Repository, ref: string): Promise<Move[]> {
  return (await readReflog(repo, ref)).slice(-200).reverse();
}
