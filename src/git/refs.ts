import { statSync, unlinkSync } from "node:fs";
import { devNull } from "node:os";
import { UserError } from "../support/errors.js";
import { backOff } from "../support/time.js";
import type { Repository } from "./repository.js";
import { GitError, type GitResult } from "./run.js";

export interface RefMove {
  ref: string;
  /** Where the ref must still be. Null when it must not exist. */
  from: string | null;
  /** Null deletes it. */
  to: string | null;
}

/** The refs under some prefixes, with their object ids. */
export async function listRefs(
  repo: Repository,
  ...prefixes: string[]
): Promise<Map<string, string>> {
  if (!repo.exists()) return new Map();
  const listing = await repo.git([
    "for-each-ref",
    "--format=%(refname) %(objectname)",
    ...prefixes,
  ]);
  const lines = listing.split("\n").filter(Boolean);
  return new Map(lines.map((line) => line.split(" ") as [string, string]));
}

// Git holds a ref's lock for milliseconds, so one this old belongs to a git that was killed.
export const STALE_LOCK_MS = 60_000;
const LOCK_WAIT_MS = 5_000;
const RACE_WAIT_MS = 300_000;

export class RefLocked extends UserError {
  constructor(readonly lockFile: string) {
    super(`'${lockFile}' is held by another git process, or was left by one that was killed`, {
      hint: "remove that file if no git is running, then try again",
    });
  }
}

/**
 * Moves refs together by compare-and-swap. `plan` reads the refs, writes its objects and says what
 * to move; it runs again whenever another writer got there first. No moves means nothing to do.
 */
export async function moveRefs(
  repo: Repository,
  reason: string,
  plan: (attempt: number) => Promise<RefMove[]>,
  /** Finishes the writes of `plan` while git starts. No ref moves unless it succeeds. */
  flush?: () => Promise<void>,
): Promise<void> {
  const deadline = performance.now() + RACE_WAIT_MS;
  const waitForLock = lockWatcher(repo.hurried ? LOCK_WAIT_MS / 10 : LOCK_WAIT_MS);
  for (let attempt = 0; ; attempt++) {
    const moves = await plan(attempt);
    if (moves.length === 0) return;
    const result = await updateRefs(repo, reason, moves, flush);
    if (result.status === 0) return;
    const lockFile = /Unable to create '(.+\.lock)': File exists/.exec(result.stderr)?.[1];
    const tablesLocked = /cannot lock references|data is locked/.test(result.stderr);
    if (lockFile) waitForLock(lockFile, lockFile.replaceAll("\\", "/").includes("checkpoints"));
    else if (tablesLocked) waitForLock(`${repo.layout.commonDir}/reftable/tables.list.lock`, false);
    else if (!lostRace(result, attempt)) throw new GitError("update-ref", result);
    if (performance.now() > deadline) throw new GitError("update-ref", result);
    await backOff(attempt, 20, repo.hurried ? 200 : 2000);
  }
}

function updateRefs(
  repo: Repository,
  reason: string,
  moves: RefMove[],
  flush?: () => Promise<void>,
): Promise<GitResult> {
  const none = "0".repeat(repo.layout.objectFormat === "sha1" ? 40 : 64);
  const lines = moves.map(({ ref, from, to }) => `update ${ref} ${to ?? none} ${from ?? none}\n`);
  async function* transaction(): AsyncGenerator<Buffer> {
    await flush?.();
    // Without these two words, a git whose input was cut short by a kill would still commit.
    yield Buffer.from(`start\n${lines.join("")}commit\n`);
  }
  const { name, email } = repo.author();
  return repo.tryGit(["update-ref", "--create-reflog", "-m", reason, "--stdin"], {
    input: transaction(),
    sheltered: true,
    // The user's reference-transaction hook is meant for their own refs.
    config: [`core.hooksPath=${devNull}`],
    env: { GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email },
  });
}

function lostRace({ stderr }: GitResult, attempt: number): boolean {
  if (/but expected|already exists|outdated/.test(stderr)) return true;
  // `git pack-refs` removes a ref's file and folder while we look, and so does a deletion.
  return attempt < 5 && /unable to resolve|No such file|unable to create directory/i.test(stderr);
}

/** Tells a busy lock, which keeps changing, from an abandoned one. Only our own is ever cleared. */
function lockWatcher(patienceMs: number): (lockFile: string, ours: boolean) => void {
  let seen = { identity: "", since: 0 };
  return (lockFile, ours) => {
    const stat = statSync(lockFile, { throwIfNoEntry: false });
    if (!stat) return;
    const identity = `${lockFile} ${stat.ino} ${stat.mtimeMs}`;
    if (identity !== seen.identity) seen = { identity, since: performance.now() };
    const watched = performance.now() - seen.since;
    // Watching it as well keeps a clock that jumped from condemning a live lock.
    if (ours && watched > 300 && Date.now() - stat.mtimeMs > STALE_LOCK_MS) {
      return removeLock(lockFile);
    }
    if (watched > patienceMs) throw new RefLocked(lockFile);
  };
}

function removeLock(lockFile: string): void {
  try {
    unlinkSync(lockFile);
  } catch {
    // Another writer cleared it first, or the next attempt reports why it cannot be cleared.
  }
}
