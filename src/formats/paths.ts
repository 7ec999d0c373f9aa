export { fromRoot } from "../git/paths.js"; // SHIM
export { projectionMatcher } from "./list.js"; // SHIM
export { archivePath } from "./snapshot/format.js"; // SHIM
import type { Repository } from "../git/repository.js";
import { FILE } from "./snapshot/format.js";
import { configuredPath as configured } from "./target.js";

// SHIM: these two go once actions/setup/excludes.ts takes snapshotFiles from snapshot/format.ts.
export const FILES = { snapshot: FILE };
export const configuredPath = (repo: Repository, name: "snapshot"): string | undefined =>
  configured(repo, FILES[name]);
