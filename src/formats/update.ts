import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isInWorkTree } from "../git/paths.js";
import type { Repository } from "../git/repository.js";
import { storePath } from "../stores/paths.js";
import { writeFileAtomic } from "../support/atomic-write.js";
import { cannot, UserError } from "../support/errors.js";
import { readIfExists } from "../support/files.js";
import { sha256 } from "../support/hash.js";
import { withLock } from "../support/lock.js";
import { trySweepTemporaries } from "../support/owner.js";
import { ChangedMeanwhile } from "../support/rename.js";
import { formatBytes } from "../support/text.js";
import { writesNothing, type CommonOptions, type Outcome } from "./format.js";
import { realTarget } from "./target.js";
import { TextFile, type Edit } from "./text-file.js";

// Just under the longest string that Node can hold.
const MAX_FILE_BYTES = 500 * 2 ** 20;
const MAX_ATTEMPTS = 5;

export interface Plan {
  /** What the edits apply to, when that takes the place of the file as it is. */
  replacement?: TextFile;
  /** In order. None leaves the file alone. */
  edits: Edit[];
  report?: Partial<Outcome>;
  /** The mode, if the file has to be created. */
  mode?: number;
  /** Runs under the lock once the file is up to date, and not at all when nothing may be written. */
  finish?: (outcome: Outcome) => Promise<void> | void;
}

/**
 * The one writer of rendered files: locked against other renders, and atomic. `planner` decides
 * what to change, and runs again if someone saves the file in the meantime.
 */
export async function updateFile(
  repo: Repository,
  path: string,
  options: CommonOptions,
  planner: (file: TextFile, realPath: string) => Promise<Plan> | Plan,
): Promise<Outcome> {
  // Before the lock, which must not be made beside a device or a pipe.
  regularSize(path);
  const real = await realTarget(repo, path);
  const update = async (): Promise<Outcome> => {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const file = new TextFile(readMarkdown(real));
      const { replacement, edits, report, mode, finish } = await planner(file, real);
      const changed = edits.length > 0 || !!replacement;
      const content = changed ? (replacement ?? file).splice(edits) : file.bytes;
      checkSize(path, content.length);
      const before = file.size;
      const after = changed ? new TextFile(content).size : before;
      const outcome = { path, changed, before, after, content, ...report };
      if (writesNothing(options)) return outcome;
      try {
        const how = file.exists ? { expected: file.bytes } : { expected: null, mode };
        if (changed) writeFileAtomic(real, content, how);
        // A render that was killed after its rename left nothing to do but remove the old copy.
        else trySweepTemporaries(real);
      } catch (error) {
        if (error instanceof ChangedMeanwhile) continue;
        throw error;
      }
      await finish?.(outcome);
      return outcome;
    }
    throw new UserError(`'${path}' keeps changing`, { hint: "try again when it has settled" });
  };
  return writesNothing(options) ? update() : withLock(lockFor(repo, real), update);
}

/** In the work tree a lock would show in `git status`. Outside it, other repositories must see it. */
function lockFor(repo: Repository, path: string): string {
  return isInWorkTree(repo, path)
    ? storePath(repo, "renderLocks", sha256(path).slice(0, 16))
    : join(dirname(path), `.${basename(path)}.checkpoint-lock`);
}

/** Null when there is no such file. */
function regularSize(path: string): number | null {
  let stat;
  try {
    stat = statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    throw cannot(`read '${path}'`, error);
  }
  if (!stat) return null;
  if (!stat.isFile()) {
    throw new UserError(`'${path}' is not a regular file`, {
      hint: "name a file with --output, or use --stdout",
    });
  }
  return stat.size;
}

function readMarkdown(path: string): Buffer | null {
  const size = regularSize(path);
  if (size === null) return null;
  checkSize(path, size);
  const bytes = readIfExists(path);
  if (["fffe0000", "0000feff"].includes(bytes?.toString("hex", 0, 4) ?? "")) {
    throw new UserError(`'${path}' is saved as UTF-32`, { hint: "save it as UTF-8 and try again" });
  }
  return bytes;
}

function checkSize(path: string, bytes: number): void {
  if (bytes <= MAX_FILE_BYTES) return;
  const limit = formatBytes(MAX_FILE_BYTES);
  throw new UserError(`'${path}' would be larger than the limit of ${limit}`, {
    hint: "move its older entries to another file",
  });
}
