import { createdTime } from "../../../entry/record.js";
import type { Entry } from "../../../entry/schema.js";
import { readReflog, type Move } from "../../../git/reflog.js";
import type { Repository } from "../../../git/repository.js";

/** How far two clocks may differ before a commit's date misleads. */
export const CLOCK_SLACK_SECONDS = 60;

/** When an entry was saved, as git writes times. */
export const savedSecond = (entry: Entry): number => Math.floor(createdTime(entry) / 1000);

/** How many commits only `from` has, and how many only `to`. */
export async function distance(
  repo: Repository,
  from: string | null,
  to: string | null,
): Promise<[number, number]> {
  if (!from || !to || from === to) return [0, 0];
  const counts = await ask(repo, "rev-list", "--left-right", "--count", `${from}...${to}`);
  const [left = 0, right = 0] = counts.split("\t").map(Number);
  return [left, right];
}

/** A ref's reflog, newest first. */
export async function movesOf(repo: Repository, ref: string): Promise<Move[]> {
  return (await readReflog(repo, ref)).slice(-200).reverse();
}

/** Empty when git cannot say, as in a shallow or damaged history: the rest of a brief still holds. */
export function ask(repo: Repository, ...args: string[]): Promise<string> {
  return repo.git([...args, "--"]).catch(() => "");
}
