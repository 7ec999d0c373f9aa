import type { Repository } from "./repository.js";

export interface LoggedCommit {
  oid: string;
  email: string;
  /** When it was committed, in milliseconds. */
  time: number;
  subject: string;
  body: string;
  /** Only when asked for. `status` is git's letter: A, M, D or T. */
  files: { status: string; path: string }[];
}

export interface RecentCommits {
  /** A commit to start after. It counts only if the repository still has it. */
  after?: string | null;
  /** The limit when there is no such commit: a date, or so many that no remote's HEAD has. */
  otherwise?: { since: string } | { unmerged: number };
  max: number;
  withFiles?: boolean;
}

/** The commits up to HEAD, newest first. None where there is no history to read. */
export async function commitsUpToHead(
  repo: Repository,
  { after, otherwise, max, withFiles }: RecentCommits,
): Promise<LoggedCommit[]> {
  if (repo.layout.standalone) return [];
  const base =
    after && /^[\da-f]{4,64}$/.test(after) && (await repo.objects.resolve(`${after}^{commit}`));
  const { status, stdout } = await repo.tryGit([
    "log",
    "-z",
    `--max-count=${max}`,
    "--format=%H%x00%ae%x00%ct%x00%s%x00%b",
    ...(withFiles ? ["--name-status", "--no-renames", "--root"] : []),
    "HEAD",
    ...(base ? [`^${base}`] : limitArguments(otherwise)),
    "--",
  ]);
  return status === 0 ? parseLog(stdout.toString().split("\0")) : [];
}

function limitArguments(limit: RecentCommits["otherwise"]): string[] {
  if (!limit) return [];
  return "since" in limit
    ? [`--since=${limit.since}`]
    : [`--max-count=${limit.unmerged}`, "--not", "--remotes=*/HEAD"];
}

function parseLog(words: string[]): LoggedCommit[] {
  const commits: LoggedCommit[] = [];
  for (let at = 0; at < words.length - 1;) {
    const [first = "", second = "", seconds, subject = "", body = ""] = words.slice(at, at + 5);
    const time = Number(seconds) * 1000;
    const isFile = first.trim().length === 1;
    if (isFile) commits.at(-1)?.files.push({ status: first.trim(), path: second });
    else commits.push({ oid: first, email: second, time, subject, body, files: [] });
    at += isFile ? 2 : 5;
  }
  return commits;
}

/** With no address set, git makes one up for each commit, so any commit may be the user's. */
export function isOwnCommit(repo: Repository, { email }: LoggedCommit): boolean {
  return ["", email.toLowerCase()].includes(repo.author().email.toLowerCase());
}

/**
 * The address of whoever first committed some text to a file. It is empty when nobody has, and
 * undefined when git cannot say. The path starts at the top of the work tree.
 */
export async function firstAuthorOf(
  repo: Repository,
  text: string,
  path: string,
): Promise<string | undefined> {
  const { status, stdout } = await repo.tryGit(
    ["log", "--format=%ae", "--reverse", "--no-textconv", `-S${text}`, "--", `:(literal)${path}`],
    { config: ["log.follow=false"] },
  );
  return status === 0 ? stdout.toString().split("\n")[0] : undefined;
}
