import type { Repository } from "./repository.js";
import { GitError, type GitOptions } from "./run.js";
import type { Version } from "./status.js";

// Names here are a path's bytes as Latin-1, so that any name survives.

export const SUBMODULE_MODE = "160000";

/** What git prints, split at each NUL. */
export async function readRecords(
  repo: Repository,
  args: readonly string[],
  options?: GitOptions,
  statuses = [0],
): Promise<string[]> {
  const result = await repo.tryGit(args, options);
  if (!statuses.includes(result.status ?? -1)) throw new GitError(args[0] ?? "", result);
  return result.stdout.toString("latin1").split("\0").slice(0, -1);
}

export const asRecords = (records: readonly string[]): Buffer =>
  Buffer.from(records.map((record) => `${record}\0`).join(""), "latin1");

/** Every file, link and submodule of a commit, which is a hash. An unborn branch has none. */
export async function listTree(
  repo: Repository,
  commit: string | null,
): Promise<Map<string, Version>> {
  const files = new Map<string, Version>();
  const records = commit ? await readRecords(repo, ["ls-tree", "-r", "-z", commit]) : [];
  for (const record of records) {
    const [mode = "", , oid = ""] = record.split(/[ \t]/, 3);
    files.set(record.slice(record.indexOf("\t") + 1), { mode, oid });
  }
  return files;
}

export interface IndexEntry {
  mode: string;
  /** Whether git overlooks the file on disk, as it does outside a sparse checkout. */
  isOverlooked: boolean;
}

export async function listIndex(repo: Repository): Promise<Map<string, IndexEntry>> {
  const entries = new Map<string, IndexEntry>();
  for (const record of await readRecords(repo, ["ls-files", "--stage", "-v", "-z"])) {
    const [tag = "", mode = ""] = record.split(" ", 2);
    // `S` is skip-worktree, and lower case is assume-unchanged.
    entries.set(record.slice(record.indexOf("\t") + 1), { mode, isOverlooked: /[Sa-z]/.test(tag) });
  }
  return entries;
}
