import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { formatTree, TREE_MODE, type TreeItem } from "../../git/object-format.js";
import type { Repository } from "../../git/repository.js";
import { GitError, type GitOptions } from "../../git/run.js";
import type { Version } from "../../git/status.js";
import { groupBy } from "../../support/lists.js";
import { objectId } from "./store.js";

export type Leaf = Version & { name: string };

/** A throwaway object folder, so that git can work on content that must stay out of its own. */
export class ScratchObjects {
  constructor(
    private readonly repo: Repository,
    private readonly folder: string,
  ) {}

  addBlob(content: Buffer): string {
    return this.add("blob", content);
  }

  addTree(leaves: Leaf[]): string {
    const items: TreeItem[] = leaves.filter(({ name }) => !name.includes("/"));
    const nested = leaves.filter(({ name }) => name.includes("/"));
    for (const [name, inside] of groupBy(nested, (leaf) => leaf.name.split("/", 1)[0] ?? "")) {
      const below = inside.map((leaf) => ({ ...leaf, name: leaf.name.slice(name.length + 1) }));
      items.push({ mode: TREE_MODE, name, oid: this.addTree(below) });
    }
    return this.add("tree", formatTree(items));
  }

  async git(args: string[], options: GitOptions = {}): Promise<Buffer> {
    const env = { ...options.env, GIT_OBJECT_DIRECTORY: this.folder };
    const result = await this.repo.tryGit(args, { ...options, env });
    if (result.status !== 0) throw new GitError(args[0] ?? "", result);
    return result.stdout;
  }

  private add(type: "blob" | "tree", content: Buffer): string {
    const oid = objectId(this.repo, type, content);
    const object = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
    mkdirSync(join(this.folder, oid.slice(0, 2)), { recursive: true });
    const path = join(this.folder, oid.slice(0, 2), oid.slice(2));
    // Git makes the objects that it writes here read-only.
    if (!existsSync(path)) writeFileSync(path, deflateSync(object, { level: 1 }));
    return oid;
  }
}
