import type { Repository } from "../../git/repository.js";

interface Move {
  oid: string;
  seconds: number;
  message: string;
}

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

export async function contains(repo: Repository, tip: string, commit: string): Promise<boolean> {
  if (tip === commit) return true;
  return (await repo.tryGit(["merge-base", "--is-ancestor", commit, tip])).status === 0;
}

/** A ref's reflog, newest first. */
export async function movesOf(repo: Repository, ref: string): Promise<Move[]> {
  const log = await ask(repo, "log", "-g", "-n200", "--date=unix", "--format=%H %gd %gs", ref);
  return Array.from(log.matchAll(/^(\w+) \S*@\{(\d+)\} (.*)/gm), ([, oid = "", time, message]) => ({
    oid,
    seconds: Number(time),
    message: message ?? "",
  }));
}

/** Empty when git cannot say, as in a shallow or damaged history: the rest of a brief still holds. */
export function ask(repo: Repository, ...args: string[]): Promise<string> {
  return repo.git([...args, "--"]).catch(() => "");
}
