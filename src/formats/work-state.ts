import { describeWorkingTree } from "../entry/describe.js";
import type { Repository } from "../git/repository.js";
import { readStatus, type Status } from "../git/status.js";
import { fromRoot, projectionMatcher } from "./paths.js";

/** `git status` without the projections, `target` among them. Undefined where it cannot be read. */
export async function statusOfWork(repo: Repository, target: string): Promise<Status | undefined> {
  if (!repo.layout.workTree) return undefined;
  const status = await readStatus(repo).catch(() => undefined);
  const isWork = workMatcher(repo, target);
  return status && { ...status, items: status.items.filter(({ path }) => isWork(path)) };
}

/** `4 modified, 1 untracked`. Undefined when there is no change. */
export function describeUncommitted({ items, branch, head }: Status): string | undefined {
  const git = { branch, head, subject: null, upstream: null, changes: items };
  return items.length > 0 ? describeWorkingTree(git) : undefined;
}

export function workMatcher(repo: Repository, target: string): (path: string) => boolean {
  const isProjection = projectionMatcher(repo);
  const own = fromRoot(repo, target);
  return (path) => path !== own && !isProjection(path);
}
