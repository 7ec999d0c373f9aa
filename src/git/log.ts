import { LITERAL_PATHS } from "./paths.js";
import type { Repository } from "./repository.js";
import { rangeArguments, type CommitRange } from "./revisions.js";

export interface LoggedCommit {
  oid: string;
  parents: string[];
  /** In seconds. */
  committed: number;
  authored: number;
  email: string;
  subject: string;
  body: string;
  /** True when `base` has it and the tip does not. */
  isDropped: boolean;
}

export interface CommitWithFiles extends LoggedCommit {
  /** Only when asked for. `status` is git's letter: A, M, D or T. */
  files: { status: string; path: string }[];
}

// The hash comes first, so that a commit cannot be taken for a file's letter.
const FIELDS = ["%H", "%P", "%ct", "%at", "%ae", "%s", "%b", "%m"];

/** Undefined when git cannot list them all. */
async function readLog(repo: Repository, args: string[]): Promise<CommitWithFiles[] | undefined> {
  const format = `--format=${FIELDS.join("%x00")}`;
  const { status, stdout } = await repo.tryGit(["log", "-z", format, ...args], LITERAL_PATHS);
  if (status !== 0) return undefined;
  const words = stdout.toString().split("\0");
  const commits: CommitWithFiles[] = [];
  for (let at = 0; at < words.length - 1;) {
    const letter = words[at]?.trim() ?? "";
    const isFile = letter.length === 1;
    if (isFile) commits.at(-1)?.files.push({ status: letter, path: words[at + 1] ?? "" });
    else commits.push(toCommit(words.slice(at, at + FIELDS.length)));
    at += isFile ? 2 : FIELDS.length;
  }
  return commits;
}

function toCommit(fields: string[]): CommitWithFiles {
  const [oid = "", parents, committed, authored, email = "", subject = "", body = "", side] =
    fields;
  return {
    oid,
    parents: parents ? parents.split(" ") : [],
    committed: Number(committed),
    authored: Number(authored),
    email,
    subject,
    body,
    isDropped: side === "<",
    files: [],
  };
}

/** The commits of a range, newest first. Undefined when git cannot walk it. */
export function logRange(
  repo: Repository,
  range: CommitRange,
): Promise<LoggedCommit[] | undefined> {
  return readLog(repo, rangeArguments(range));
}

/** The commits of a range with their subjects, newest first. Empty when git cannot walk it. */
export async function listSubjects(
  repo: Repository,
  range: CommitRange,
): Promise<{ oid: string; subject: string }[]> {
  const commits = (await readLog(repo, rangeArguments(range))) ?? [];
  return commits.map(({ oid, subject }) => ({ oid, subject }));
}

/**
 * The newest commits of a tip, or those in which it differs from `base`. Undefined when git cannot
 * list them, as when `base` has been pruned.
 */
export function logCommits(
  repo: Repository,
  { tip, base, max }: { tip: string; base?: string; max: number },
): Promise<LoggedCommit[] | undefined> {
  const revisions = base ? ["--left-right", `${base}...${tip}`] : [tip];
  return readLog(repo, [`--max-count=${max}`, ...revisions, "--"]);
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
): Promise<CommitWithFiles[]> {
  if (repo.layout.standalone) return [];
  const base =
    after && /^[\da-f]{4,64}$/.test(after) && (await repo.objects.resolve(`${after}^{commit}`));
  const files = withFiles ? ["--name-status", "--no-renames", "--root"] : [];
  const limit = base ? [`^${base}`] : limitArguments(otherwise);
  return (await readLog(repo, [`--max-count=${max}`, ...files, "HEAD", ...limit, "--"])) ?? [];
}

function limitArguments(limit: RecentCommits["otherwise"]): string[] {
  if (!limit) return [];
  return "since" in limit
    ? [`--since=${limit.since}`]
    : [`--max-count=${limit.unmerged}`, "--not", "--remotes=*/HEAD"];
}

/** With no address set, git makes one up for each commit, so any commit may be the user's. */
export function isOwnCommit(repo: Repository, { email }: LoggedCommit): boolean {
  return ["", email.toLowerCase()].includes(repo.author().email.toLowerCase());
}
