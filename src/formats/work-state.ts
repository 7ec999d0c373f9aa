import { describeWorkingTree } from "../entry/describe.js";
import { fromRoot } from "../git/paths.js";
import type { Repository } from "../git/repository.js";
import { readStatus, type Status } from "../git/status.js";
import type { PathTest } from "./format.js";

/** `git status` for the paths that count as work. Undefined where it cannot be read. */
export async function statusOfWork(
  repo: Repository,
  isWork: PathTest,
): Promise<Status | undefined> {
  if (!repo.layout.workTree) return undefined;
  const status = await readStatus(repo).catch(() => undefined);
  return status && { ...status, items: status.items.filter(({ path }) => isWork(path)) };
}

/** `4 modified, 1 untracked`. Undefined when there is no change. */
export function describeUncommitted({ items, branch, head }: Status): string | undefined {
  const git = { branch, head, subject: null, upstream: null, changes: items };
  return items.length > 0 ? describeWorkingTree(git) : undefined;
}

/** Rendered files are not work, and nor is `target`, which `--output` may have put anywhere. */
export function workMatcher(repo: Repository, target: string, isRendered: PathTest): PathTest {
  const own = fromRoot(repo, target);
  return (path) => path !== own && !isRendered(path);
}
