import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { snapshotFiles } from "../../formats/snapshot/format.js";
import { isInWorkTree } from "../../git/paths.js";
import { worktreeRoots } from "../../git/worktrees.js";
import { followLinks } from "../../support/files.js";
import { unique } from "../../support/lists.js";
import { blockIn, readRaw, toRaw, withBlock, withoutBlock } from "./block.js";
import type { Plan, SetupChange } from "./plan.js";

const excludeFile = ({ repo }: Plan): string =>
  followLinks(join(repo.layout.commonDir, "info", "exclude"));

const patternOf = (name: string): string => toRaw(`/${name.replace(/[\\*?[]| $/g, "\\$&")}`);

const nameOf = (pattern: string): string =>
  Buffer.from(pattern, "latin1")
    .toString()
    .replace(/^\/|\\(.)/g, "$1");

/** Keeps some paths out of commits, beside those that earlier runs listed. */
export function planExcludes(plan: Plan, paths: string[]): void {
  const file = excludeFile(plan);
  const text = readRaw(file);
  const listed = blockIn(text)?.split("\n") ?? [];
  const added = unique(paths.map((path) => resolve(plan.repo.root, path)))
    .filter((path) => isInWorkTree(plan.repo, path) && !path.includes("\n"))
    .map((path) => plan.shown(path))
    .filter((name) => !listed.includes(patternOf(name)));
  if (added.length === 0) return;
  const body = [...listed, ...added.map(patternOf)].join("\n");
  plan.write(file, text, withBlock(text, body), `keeps ${added.join(", ")} out of commits`);
}

/** A pattern stays while any worktree has its file, or the next `git add -A` would commit that. */
export async function planExcludesRemoval(plan: Plan, agentChanges: SetupChange[]): Promise<void> {
  const { repo } = plan;
  const file = excludeFile(plan);
  const text = readRaw(file);
  const roots = await worktreeRoots(repo);
  const removed = [...plan.changes, ...agentChanges]
    .filter(({ action }) => action === "removed")
    .map(({ path }) => resolve(repo.root, path));
  const isRendered = /\bsnapshot\b/.test(repo.config.all("checkpoint.render").join());
  const expected = isRendered ? snapshotFiles(repo) : [];
  const stays = (path: string): boolean =>
    expected.includes(path) || (existsSync(path) && !removed.includes(path));
  const kept = (blockIn(text)?.split("\n") ?? []).filter(
    (pattern) => pattern !== "" && roots.some((root) => stays(join(root, nameOf(pattern)))),
  );
  if (kept.length === 0) return plan.write(file, text, withoutBlock(text), "our patterns");
  const what = "the patterns that are no longer needed";
  plan.write(file, text, withBlock(text, kept.join("\n")), what);
  plan.tasks.push({
    message: `${plan.shown(file)} still keeps ${kept.map(nameOf).join(", ")} out of commits; delete what you do not want, and run uninstall again`,
    harmless: true,
  });
}
