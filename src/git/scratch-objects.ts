import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../support/lists.js";
import { withScratchFolder } from "../support/workspace.js";
import { looseObject } from "./object-folder.js";
import { formatTree, objectId, TREE_MODE, type TreeItem } from "./object-format.js";
import type { Repository } from "./repository.js";
import { GitError, type GitOptions } from "./run.js";
import type { Version } from "./status.js";

export type Leaf = Version & { name: string };

export interface ChangedLines {
  path: string;
  /** Where a renamed file came from. */
  from?: string;
  /** Lines, or null for a binary file. */
  added: number | null;
  deleted: number | null;
}

export interface TreeDiff {
  files: ChangedLines[];
  /** As `git apply` takes it. */
  patch: Buffer;
  /** As `git diff --stat` prints it. */
  stat: string;
}

/** Lends a throwaway object folder, so that git can work on content that must stay out of its own. */
export function withScratchObjects<T>(
  repo: Repository,
  work: (objects: ScratchObjects) => Promise<T>,
): Promise<T> {
  return withScratchFolder((folder) => work(new ScratchObjects(repo, folder)));
}

export class ScratchObjects {
  constructor(
    private readonly repo: Repository,
    private readonly folder: string,
  ) {}

  addBlob(content: Buffer): string {
    return this.add("blob", content);
  }

  /** Compares two sets of files whose blobs have been added, and finds renames. */
  async diff(before: Leaf[], after: Leaf[]): Promise<TreeDiff> {
    const trees = [this.addTree(before), this.addTree(after)];
    const diff = (...format: string[]): Promise<Buffer> =>
      this.git(["diff-tree", "-r", "-M", ...format, ...trees]);
    const [patch, stat, counts] = await Promise.all([
      diff("--patch", "--binary"),
      diff("--stat", "--summary"),
      diff("--numstat", "-z"),
    ]);
    return { files: parseCounts(counts.toString()), patch, stat: stat.toString() };
  }

  /** What `git add` would store. It throws if the filter named by `required` fails. */
  async clean(path: string, content: Buffer, required?: string): Promise<Buffer> {
    const args = ["hash-object", "-w", `--path=${path}`, "--stdin"];
    const oid = await this.git(args, { config: filterConfig(required), input: content });
    return this.git(["cat-file", "blob", oid.toString().trim()]);
  }

  /** What a checkout would write. It throws if the filter named by `required` fails. */
  smudge(path: string, blob: Buffer, required?: string): Promise<Buffer> {
    const args = ["cat-file", "--filters", `--path=${path}`, this.addBlob(blob)];
    return this.git(args, { config: filterConfig(required) });
  }

  private addTree(leaves: Leaf[]): string {
    const items: TreeItem[] = leaves.filter(({ name }) => !name.includes("/"));
    const nested = leaves.filter(({ name }) => name.includes("/"));
    for (const [name, inside] of groupBy(nested, (leaf) => leaf.name.split("/", 1)[0] ?? "")) {
      const below = inside.map((leaf) => ({ ...leaf, name: leaf.name.slice(name.length + 1) }));
      items.push({ mode: TREE_MODE, name, oid: this.addTree(below) });
    }
    return this.add("tree", formatTree(items));
  }

  private async git(args: string[], options: GitOptions = {}): Promise<Buffer> {
    const env = { GIT_OBJECT_DIRECTORY: this.folder };
    const result = await this.repo.tryGit(args, { ...options, env });
    if (result.status !== 0) throw new GitError(args[0] ?? "", result);
    return result.stdout;
  }

  private add(type: "blob" | "tree", content: Buffer): string {
    const oid = objectId(this.repo, type, content);
    mkdirSync(join(this.folder, oid.slice(0, 2)), { recursive: true });
    const path = join(this.folder, oid.slice(0, 2), oid.slice(2));
    // Git makes the objects that it writes here read-only.
    if (!existsSync(path)) writeFileSync(path, looseObject(type, content));
    return oid;
  }
}

/** Git passes the content through when a filter that is not required fails. */
function filterConfig(required: string | undefined): string[] {
  return ["core.safecrlf=false", ...(required ? [`filter.${required}.required=true`] : [])];
}

function parseCounts(output: string): ChangedLines[] {
  const lines = output.matchAll(/([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g);
  const count = (text = "-"): number | null => (text === "-" ? null : Number(text));
  return Array.from(lines, ([, added, deleted, from, path = ""]) => ({
    path,
    ...(from !== undefined && { from }),
    added: count(added),
    deleted: count(deleted),
  }));
}
