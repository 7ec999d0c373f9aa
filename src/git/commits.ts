import { commitSubject } from "./object-format.js";
import type { Repository } from "./repository.js";

export interface Commit {
  oid: string;
  tree: string;
  parents: string[];
  subject: string;
  /** The author's and the committer's addresses, in lower case. */
  emails: string[];
  /** In seconds. */
  authored: number;
  committed: number;
  /** What `git cherry-pick -x` says that it was copied from. */
  pickedFrom: string[];
}

/** The commit that a revision names, or null. */
export async function readCommit(repo: Repository, name: string): Promise<Commit | null> {
  const object = await repo.objects.read(name);
  if (object?.type !== "commit") return null;
  const text = object.content.toString();
  const header = text.split("\n\n", 1)[0] ?? "";
  const all = (within: string, pattern: RegExp): string[] =>
    Array.from(within.matchAll(pattern), (match) => match[1] ?? "");
  const [authored = 0, committed = 0] = all(header, /^(?:author|committer) .*> (\d{1,12}) /gm);
  return {
    oid: object.oid,
    tree: all(header, /^tree (\w+)$/gm)[0] ?? "",
    parents: all(header, /^parent (\w+)$/gm),
    subject: commitSubject(object.content),
    emails: all(header.toLowerCase(), /^(?:author|committer) [^<\n]*<([^>\n]*)>/gm),
    authored: Number(authored),
    committed: Number(committed),
    pickedFrom: all(text, /^\(cherry picked from commit ([0-9a-f]{40,64})\)$/gm),
  };
}

/** Those of some commits that can be read, in their order. */
export async function readCommits(repo: Repository, oids: readonly string[]): Promise<Commit[]> {
  const commits = await Promise.all(oids.map((oid) => readCommit(repo, oid)));
  return commits.filter((commit) => commit !== null);
}

/** Every file in a commit's tree, at any depth. Null when one of its trees is missing. */
export async function listBlobs(
  repo: Repository,
  commit: string,
): Promise<{ path: string; oid: string }[] | null> {
  const { status, stdout } = await repo.tryGit(["ls-tree", "-r", "--full-tree", commit]);
  if (status !== 0) return null;
  const lines = stdout.toString().matchAll(/^\d+ blob (\w+)\t(.+)$/gm);
  return Array.from(lines, ([, oid = "", path = ""]) => ({ path, oid }));
}
