export { fromRoot } from "../git/paths.js"; // SHIM
export { projectionMatcher } from "./list.js"; // SHIM
export { archivePath } from "./snapshot/format.js"; // SHIM
import type { Repository } from "../git/repository.js";
import { memory } from "./memory/format.js";
import { quickStart, session } from "./session/format.js";
import { snapshot } from "./snapshot/format.js";
import { configuredPath as configured } from "./target.js";

// SHIM: these three go once their importers use the declarations.
export const FILES = { snapshot: snapshot.file, memory: memory.file, session: session.file, "quick-start": quickStart.file };
export const configuredPath = (repo: Repository, name: keyof typeof FILES): string | undefined => configured(repo, FILES[name]);
export const isWorkingFile = (path: string): boolean =>
  /(?:^|\/)(?:\.[^/]+\.checkpoint-tmp-|_conversations\/(?:\.write-lock|\.staging\/|RECOVERY_REQUIRED\.json$))/.test(path);
