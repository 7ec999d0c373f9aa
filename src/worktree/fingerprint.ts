import { lstatSync } from "node:fs";
import { join } from "node:path";
import { MAX_LISTED_CHANGES } from "../entry/limits.js";
import type { Repository } from "../git/repository.js";
import { sha256 } from "../support/hash.js";
import type { Observation } from "./observe.js";
import type { RenderedFiles } from "./rendered.js";

/** Changes when the branch, HEAD, the upstream or a dirty file does. Rendered files never count. */
export function workFingerprint(
  repo: Repository,
  { git, items }: Observation,
  rendered: RenderedFiles,
): string {
  const work = items.filter(({ path }) => !rendered.owns(path));
  const files = work
    .slice(0, MAX_LISTED_CHANGES)
    .map(({ status, path, index }) => [status, path, index?.oid, stamp(join(repo.root, path))]);
  const position = [git?.branch, git?.head, git?.upstream, git?.operation];
  return sha256(JSON.stringify([position, work.length, files])).slice(0, 16);
}

function stamp(path: string): string {
  try {
    const { size, mtimeMs, mode } = lstatSync(path);
    return `${size} ${mtimeMs} ${mode}`;
  } catch {
    return "absent";
  }
}
