import { lstatSync } from "node:fs";
import { MAX_LISTED_CHANGES } from "../entry/limits.js";
import type { Repository } from "../git/repository.js";
import type { StatusItem } from "../git/status.js";
import { sha256 } from "../support/hash.js";
import type { Observation } from "./observe.js";
import type { RenderedFiles } from "./rendered.js";

/** Changes when the branch, HEAD, the upstream or a dirty file does. Rendered files never count. */
export function workFingerprint(
  repo: Repository,
  { git, items }: Observation,
  rendered: RenderedFiles,
): string {
  const files: unknown[] = [];
  let count = 0;
  for (let at = 0; at < items.length; at++) {
    const { status, path, index } = items.at(at) as StatusItem;
    if (rendered.owns(path) || count++ >= MAX_LISTED_CHANGES) continue;
    files.push([status, path, index?.oid, stamp(`${repo.root}/${path}`)]);
  }
  const position = [git?.branch, git?.head, git?.upstream, git?.operation];
  return sha256(JSON.stringify([position, count, files])).slice(0, 16);
}

function stamp(path: string): string {
  try {
    const { size, mtimeMs, mode } = lstatSync(path);
    return `${size} ${mtimeMs} ${mode}`;
  } catch {
    return "absent";
  }
}
