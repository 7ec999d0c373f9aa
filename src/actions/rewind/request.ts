import { lstatSync } from "node:fs";
import type { Repository } from "../../git/repository.js";
import { readStatusLines, type Status } from "../../git/status.js";
import type { StatusLines } from "../../git/status-lines.js";
import { sha256 } from "../../support/hash.js";
import { withoutLargeFolders } from "../../worktree/rescue/dirty.js";
import { renewList } from "../../worktree/rescue/manifest.js";
import { rescueSettings } from "../../worktree/rescue/settings.js";
import { RescueStore } from "../../worktree/rescue/store.js";
import { nameOf, WorkTree } from "../../worktree/rescue/work-tree.js";
import { readLastRequest, writeLastRequest } from "./last-request.js";
import type { AgentRequest } from "./request-entry.js";

/**
 * Marks the point that a bare `rewind` goes back to. When nothing has changed since the last
 * request, it costs one `git status` and leaves the log alone.
 */
export async function keepBeforeRequest(
  repo: Repository,
  request: AgentRequest = {},
): Promise<void> {
  if (!repo.layout.workTree) return;
  const last = readLastRequest(repo);
  // An earlier request's point must not pass for this one's, or a rewind would go too far.
  const forget = (): void => writeLastRequest(repo, { previous: last.id ?? last.previous });
  if (!rescueSettings(repo).capture) return last.id ? forget() : undefined;
  const status = await readStatusLines(repo).catch((error: unknown) => {
    forget();
    throw error;
  });
  const stamp = stampOf(repo, status);
  const isSame = last.id !== undefined && last.stamp === stamp;
  if (isSame && (!last.manifest || (await renewList(new RescueStore(repo), last.manifest)))) return;
  forget();
  const { checkpointOf } = await import("./request-entry.js");
  const { id, rescue } = await checkpointOf(repo, status, request);
  const previous = id === last.id ? last.previous : (last.id ?? last.previous);
  // Files that could not be kept are tried again at the next request.
  const known = rescue?.unavailable ? undefined : stamp;
  writeLastRequest(repo, { id, manifest: rescue?.manifest, stamp: known, previous });
}

/** Unlike an entry's fingerprint, it counts rendered files, and an edit that kept its file's time. */
function stampOf(repo: Repository, { branch, head, items }: Status<StatusLines>): string {
  const tree = new WorkTree(repo);
  const [rest, largeFolders] = withoutLargeFolders(items, rescueSettings(repo).maxFiles);
  const files = rest.map(({ status, path, pathBytes, from, index }) => [
    [status, path, from, index],
    timesOf(tree.locate(nameOf(path, pathBytes))),
  ]);
  return sha256(JSON.stringify([repo.root, branch, head, largeFolders, files]));
}

function timesOf(path: Buffer): number[] {
  try {
    const { ino, mode, size, mtimeMs, ctimeMs } = lstatSync(path);
    return [ino, mode, size, mtimeMs, ctimeMs];
  } catch {
    return [];
  }
}
