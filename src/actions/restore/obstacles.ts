import { readdirSync } from "node:fs";
import { describePath } from "../../entry/describe.js";
import { SUBMODULE_MODE } from "../../git/listings.js";
import { TREE_MODE } from "../../git/object-format.js";
import type { Present } from "../../worktree/present.js";
import { CommitFiles } from "../../worktree/rescue/commit-files.js";
import { isSafeName, nameOf, parentOf, pathOf, WorkTree } from "../../worktree/rescue/work-tree.js";
import { skip, type Step } from "./step.js";

/** Turns into skips the steps that another repository, a link or a folder is in the way of. */
export async function withoutObstructed(present: Present, planned: Step[]): Promise<Step[]> {
  const obstacles = new Obstacles(present);
  const steps: Step[] = [];
  for (const step of planned) {
    const { action, name } = step;
    const obstacle =
      action !== "unchanged" && isSafeName(name) && (await obstacles.toTouching(name));
    steps.push(obstacle ? { ...step, ...skip(obstacle) } : step);
  }
  const deleted = new Set(steps.flatMap(({ action, name }) => (action === "delete" ? name : [])));
  return steps.map((step) => {
    const obstacle = step.action === "write" && obstacles.toWriting(step.name, deleted);
    return obstacle ? { ...step, ...skip(obstacle) } : step;
  });
}

/** Each answer is the reason, if there is one. */
class Obstacles {
  private readonly tree: WorkTree;
  private readonly atHead: CommitFiles;
  private readonly changedSubmodules: Map<string, boolean>;

  constructor({ repo, status }: Present) {
    this.tree = new WorkTree(repo);
    this.atHead = new CommitFiles(repo, status.head);
    this.changedSubmodules = new Map(
      status.items
        .filter(({ submodule }) => submodule)
        .map((item) => [nameOf(item.path, item.pathBytes), item.index?.mode === SUBMODULE_MODE]),
    );
  }

  /** The files of a submodule or a nested repository are not ours to write or delete. */
  async toTouching(name: string): Promise<string | undefined> {
    for (let folder = parentOf(name); folder !== ""; folder = parentOf(folder)) {
      if (!(await this.isRepository(folder))) continue;
      return `${describePath(pathOf(folder))} is now another repository; 'git checkpoint diff' shows the saved work`;
    }
    return undefined;
  }

  /** Why a file cannot be put at a path, once the files in `deleted` are gone. */
  toWriting(name: string, deleted: ReadonlySet<string>): string | undefined {
    const above = this.tree.obstacleAbove(name);
    if (above !== null && !deleted.has(above)) {
      const kind = this.tree.stat(above)?.isSymbolicLink() ? "a symbolic link" : "a file";
      return `${describePath(pathOf(above))} is now ${kind}, not a folder; move it away first`;
    }
    const stat = this.tree.stat(name);
    if (!stat || stat.isFile() || stat.isSymbolicLink()) return undefined;
    if (stat.isDirectory() && this.emptiedBy(name, deleted)) return undefined;
    return `a ${stat.isDirectory() ? "folder" : "special file"} is in its place; move it away first`;
  }

  private async isRepository(folder: string): Promise<boolean> {
    const mode = await this.atHead.modeOf(folder);
    if (this.changedSubmodules.get(folder) ?? mode === SUBMODULE_MODE) return true;
    // Git goes on tracking a folder that has had a repository made inside it.
    return mode !== TREE_MODE && this.tree.stat(`${folder}/.git`) !== null;
  }

  private emptiedBy(folder: string, deleted: ReadonlySet<string>): boolean {
    return readdirSync(this.tree.locate(folder), "latin1").every((child) => {
      const name = `${folder}/${child}`;
      return this.tree.stat(name)?.isDirectory()
        ? this.emptiedBy(name, deleted)
        : deleted.has(name);
    });
  }
}
