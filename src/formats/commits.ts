import type { Repository } from "../git/repository.js";

export interface Commit {
  oid: string;
  email: string;
  /** When it was committed, in milliseconds. */
  time: number;
  subject: string;
  body: string;
  /** Only when asked for. `status` is git's letter: A, M, D or T. */
  files: { status: string; path: string }[];
}

export interface CommitRange {
  /** A commit to start after. It counts only if the repository still has it. */
  after?: string | null;
  /** What `git log` is limited by otherwise. */
  otherwise: readonly string[];
  most: number;
  withFiles?: boolean;
}

/** The commits up to HEAD, newest first. None where there is no history to read. */
export async function commitsUpToHead(repo: Repository, range: CommitRange): Promise<Commit[]> {
  if (repo.layout.standalone) return [];
  const { after, otherwise, most, withFiles } = range;
  const base =
    after && /^[\da-f]{4,64}$/.test(after) && (await repo.objects.resolve(`${after}^{commit}`));
  const { status, stdout } = await repo.tryGit([
    "log",
    "-z",
    `--max-count=${most}`,
    "--format=%H%x00%ae%x00%ct%x00%s%x00%b",
    ...(withFiles ? ["--name-status", "--no-renames", "--root"] : []),
    "HEAD",
    ...(base ? [`^${base}`] : otherwise),
    "--",
  ]);
  return status === 0 ? parseLog(stdout.toString().split("\0")) : [];
}

function parseLog(words: string[]): Commit[] {
  const commits: Commit[] = [];
  for (let at = 0; at < words.length - 1;) {
    const [first = "", second = "", time, subject = "", body = ""] = words.slice(at, at + 5);
    const isFile = first.trim().length === 1;
    if (isFile) commits.at(-1)?.files.push({ status: first.trim(), path: second });
    else
      commits.push({
        oid: first,
        email: second,
        time: Number(time) * 1000,
        subject,
        body,
        files: [],
      });
    at += isFile ? 2 : 5;
  }
  return commits;
}

/** With no address set, git makes one up for each commit, so any commit may be the user's. */
export function isOwnCommit(repo: Repository, { email }: Commit): boolean {
  return ["", email.toLowerCase()].includes(repo.author().email.toLowerCase());
}
