import type { Repository } from "./repository.js";

/** A date as `git log --since` reads it. Git takes what it does not understand for "now". */
export async function gitDate(repo: Repository, text: string): Promise<Date> {
  const answer = await repo.git([
    "-c",
    `checkpoint.date=${text}`,
    "config",
    "--type=expiry-date",
    "checkpoint.date",
  ]);
  return new Date(Number(answer) * 1000);
}
