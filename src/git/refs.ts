import { existsSync, lstatSync } from "node:fs";
import { join, resolve } from "node:path";
import { UserError } from "../support/errors.js";
import { tryUnlink } from "../support/files.js";
import { chunksOf, unique } from "../support/lists.js";
import type { Release } from "../support/lock.js";
import { takeTurn } from "../support/queue.js";
import { backOff } from "../support/time.js";
import { uptimeMs } from "../support/uptime.js";
import { mendBrokenRef } from "./broken-refs.js";
import { makeSharedFolder } from "./permissions.js";
import type { Repository } from "./repository.js";
import { GitError, LOCK_EXISTS, LOCK_REMEDY, type GitResult } from "./run.js";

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
  const format = "--format=%(refname) %(objectname)";
  const listing = await repo.git(["for-each-ref", format, ...prefixes]);
  const lines = listing.split("\n").filter(Boolean);
  return new Map(lines.map((line) => line.split(" ") as [string, string]));
}

/** The refs that lead to any of some commits. */
export async function refsContaining(
  repo: Repository,
  commits: readonly string[],
): Promise<string[]> {
  const refs: string[] = [];
  for (const batch of chunksOf(commits, 100)) {
    const contains = batch.map((commit) => `--contains=${commit}`);
    const listing = await repo.git(["for-each-ref", "--format=%(refname)", ...contains]);
    refs.push(...listing.split("\n").filter(Boolean));
  }
  return unique(refs);
}

// Git holds a ref's lock for milliseconds, so one this old belongs to a git that was killed.
export const STALE_LOCK_MS = 60_000;
const LOCK_WAIT_MS = 5_000;
const RACE_WAIT_MS = 300_000;
// A failure with no ref changed can still be passing: `git pack-refs` removes files as we look.
const MAX_REPEATED_FAILURES = 5;

export class RefLocked extends UserError {
  constructor(
    readonly lockFile: string,
    /** Undefined for a lock of git's own, which guards the user's refs too. */
    readonly ref: string | undefined,
  ) {
    super(`'${lockFile}' is held by another git process, or was left by one that was killed`, {
      hint: LOCK_REMEDY,
    });
  }
}

export class RefDamaged extends UserError {
  constructor(readonly ref: string) {
    super(`'${ref}' leads to a commit that is missing or damaged`, {
      hint: "run 'git checkpoint doctor --fix'",
    });
  }
}

/** Where writers queue, in our folder under the git directory. */
export const QUEUE_FOLDER = "writers";

/**
 * Moves refs together by compare-and-swap. `plan` reads the refs, writes its objects and says what
 * to move; it runs again whenever another writer got there first. No moves means nothing to do.
 * A plan for a busy ref calls `waitForTurn` first, which makes losing rare. The turn lasts for one
 * attempt.
 */
export async function moveRefs(
  repo: Repository,
  reason: string,
  plan: (attempt: number, waitForTurn: () => Promise<void>) => Promise<RefMove[]>,
  /** Finishes the writes of `plan` while git starts. No ref moves unless it succeeds. */
  flush?: () => Promise<void>,
): Promise<void> {
  let deadline = uptimeMs() + RACE_WAIT_MS;
  const waiter = { since: Date.now(), urgent: repo.inHook };
  const tryOnce = async (attempt: number): Promise<[RefMove[], GitResult?]> => {
    let endTurn: Release | undefined;
    try {
      const moves = await plan(attempt, async () => {
        const asked = uptimeMs();
        endTurn ??= await takeTurn(queueFolder(repo), waiter);
        deadline += uptimeMs() - asked;
      });
      return moves.length === 0 ? [moves] : [moves, await updateRefs(repo, reason, moves, flush)];
    } finally {
      endTurn?.();
    }
  };
  const waitForLock = lockWatcher(repo.inHook ? LOCK_WAIT_MS / 10 : LOCK_WAIT_MS);
  let failed = { expected: "", times: 0 };
  for (let attempt = 0; ; attempt++) {
    const [moves, result] = await tryOnce(attempt);
    if (!result || result.status === 0) return;
    const lockFile = lockInTheWay(repo, result);
    if (lockFile) {
      const slashed = lockFile.replaceAll("\\", "/");
      waitForLock(lockFile, moves.find(({ ref }) => slashed.endsWith(`/${ref}.lock`))?.ref);
    } else {
      // After a lost race the next plan starts from other values. The same ones mean another cause.
      const expected = moves.map(({ ref, from }) => `${ref} ${from}`).join();
      failed = { expected, times: expected === failed.expected ? failed.times + 1 : 1 };
      for (const { ref } of moves) mendBrokenRef(repo, ref);
      if (failed.times === 2) await refuseDamaged(repo, moves);
    }
    const hopeless = result.status === null || failed.times === MAX_REPEATED_FAILURES;
    if (hopeless || uptimeMs() > deadline) throw new GitError("update-ref", result);
    await backOff(attempt, 20, repo.inHook ? 200 : 2000);
  }
}

function queueFolder(repo: Repository): string {
  const folder = join(repo.stateDir, QUEUE_FOLDER);
  try {
    if (repo.exists() && !existsSync(folder)) makeSharedFolder(repo, folder);
  } catch {
    // Without the folder, writers race.
  }
  return folder;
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
    detached: true,
    env: { GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email },
  });
}

function lockInTheWay({ root, layout }: Repository, { stderr }: GitResult): string | undefined {
  const named = LOCK_EXISTS.exec(stderr)?.[1];
  if (named) return resolve(root, named);
  const tablesLocked = /(cannot lock references|data is locked)$/m.test(stderr);
  return tablesLocked ? resolve(layout.commonDir, "reftable", "tables.list.lock") : undefined;
}

/** A ref whose commit cannot be read looks absent to a plan, while git says that it exists. */
async function refuseDamaged(repo: Repository, moves: RefMove[]): Promise<void> {
  for (const { ref } of moves.filter(({ from }) => from === null)) {
    const tip = (await listRefs(repo, ref)).get(ref);
    if (tip && !(await repo.objects.resolve(tip))) throw new RefDamaged(ref);
  }
}

/** Tells a busy lock, which keeps changing, from an abandoned one. Only a ref's is ever cleared. */
function lockWatcher(patienceMs: number): (lockFile: string, ref?: string) => void {
  let seen = { identity: "", since: 0 };
  return (lockFile, ref) => {
    const stat = lstatSync(lockFile, { throwIfNoEntry: false });
    if (!stat) return;
    const identity = `${lockFile} ${stat.ino} ${stat.mtimeMs}`;
    if (identity !== seen.identity) seen = { identity, since: uptimeMs() };
    const watched = uptimeMs() - seen.since;
    // Watching it as well keeps a clock that jumped from condemning a live lock.
    if (ref && watched > 300 && Date.now() - stat.mtimeMs > STALE_LOCK_MS) {
      // If this fails, another writer cleared it first, or the next attempt reports why.
      return tryUnlink(lockFile);
    }
    if (watched > patienceMs) throw new RefLocked(lockFile, ref);
  };
}
