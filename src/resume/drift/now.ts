import { countChanges } from "../../entry/describe.js";
import { operationInProgress } from "../../git/operation.js";
import { projectionMatcher } from "../../projections/paths.js";
import type { Drift } from "./drift.js";
import type { Present } from "./present.js";

/** Where the repository is, when there is no checkpoint to compare it with. */
export async function stateNow({ repo, status }: Present): Promise<Drift> {
  const { branch, head, upstream, items } = status;
  const isProjection = projectionMatcher(repo);
  const unlisted = { changes: [], changesOmitted: items.length, counts: countChanges(items) };
  const operation = await operationInProgress(repo);
  return {
    commits: 0,
    files: [],
    newlyDirty: items
      .map(({ path }) => path)
      .filter((path) => !isProjection(path) && !path.endsWith("/")),
    now: { branch, head, subject: null, upstream, ...unlisted, operation },
  };
}
