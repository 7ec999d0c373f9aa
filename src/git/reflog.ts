import * as fs from "node:fs";
import { join } from "node:path";
import { chunksOf } from "../support/lists.js";
import { currentBranch } from "./head.js";
import type { Repository } from "./repository.js";

/** One move of a ref. */
export interface Move {
  oid: string;
  /** In milliseconds, though git keeps only seconds. */
  time: number;
  /** Such as `commit (amend): Fix it`. */
  message: string;
}

const MAX_BYTES = 2 ** 19;
// About 700 moves. A hook that parsed more would be slower than one that asked git.
const MAX_STEP_BYTES = 2 ** 17;
const MAX_MOVES = 3000;

const hasReftable = ({ layout }: Repository): boolean =>
  fs.existsSync(join(layout.commonDir, "reftable"));

/** A line for each of a ref's latest moves, newest first, as far as git can read them. */
async function walkReflog(
  repo: Repository,
  ref: string,
  max: number,
  format: string,
): Promise<string> {
  const options = [`--max-count=${max}`, "--date=unix", `--format=${format}`];
  return (await repo.tryGit(["log", "--walk-reflogs", ...options, ref, "--"])).stdout.toString();
}

/** The latest moves of `HEAD` or of a ref with its whole name, oldest first. */
export async function readReflog(repo: Repository, ref: string): Promise<Move[]> {
  if (!hasReftable(repo)) return readReflogFile(repo, ref);
  if (!(await repo.objects.resolve(ref))) return [];
  const listing = await walkReflog(repo, ref, MAX_MOVES, "%H %gd %gs");
  return movesIn(listing, /^(\w+) \S*@\{(\d+)\} (.*)/gm).reverse();
}

/** The same without a git process, and so empty where git keeps reflogs in a reftable. */
export function readReflogFile(repo: Repository, ref: string, maxBytes = MAX_BYTES): Move[] {
  const path = reflogPath(repo, ref);
  if (!path) return [];
  let file: number | undefined;
  try {
    file = fs.openSync(path, "r");
    const { size } = fs.fstatSync(file);
    const bytes = Buffer.allocUnsafe(Math.min(size, maxBytes));
    const read = fs.readSync(file, bytes, 0, bytes.length, size - bytes.length);
    return movesIn(
      bytes.toString("utf8", 0, read),
      /^\w{40,} (\w{40,}) [^\t\n]*> (\d+) [+-]\d+\t?(.*)/gm,
    );
  } catch {
    return [];
  } finally {
    if (file !== undefined) fs.closeSync(file);
  }
}

/** When a ref's first move was made. The file's own age has the fraction of a second that it lacks. */
export function firstMoveTime(repo: Repository, ref: string, { time }: Move): number {
  const path = reflogPath(repo, ref);
  const born = (path && fs.statSync(path, { throwIfNoEntry: false })?.birthtimeMs) || 0;
  return born >= time - 20 && born < time + 1500 ? born : time + 999;
}

/** A branch's name may come from a pulled entry, so it must not lead out of the folder. */
function reflogPath({ layout }: Repository, ref: string): string | undefined {
  if (/\.\.|[\\\0:]/.test(ref) || ref.length > 1000) return undefined;
  return join(ref === "HEAD" ? layout.gitDir : layout.commonDir, "logs", ref);
}

function movesIn(text: string, line: RegExp): Move[] {
  return Array.from(text.matchAll(line), ([, oid = "", seconds, message = ""]) => ({
    oid,
    time: Number(seconds) * 1000,
    message,
  }));
}

export interface BranchStep {
  oid: string;
  /** In seconds. */
  time: number;
  /** Such as `commit (amend): Fix it`. */
  action: string;
}

export interface Branch {
  /** Null when HEAD is detached. */
  name: string | null;
  /** Its reflog, newest first. Empty when git keeps none. */
  steps: BranchStep[];
}

// `@{0}` names it too, but makes git print positions in place of times.
const LATEST_MOVE = "@{2099-12-31}";

/** The current branch and its latest `max` moves. Only a reftable takes a git process. */
export async function readBranchSteps(repo: Repository, max: number): Promise<Branch> {
  if (hasReftable(repo)) return readStepsFromGit(repo, max);
  const name = await currentBranch(repo);
  const moves = readReflogFile(repo, name ? `refs/heads/${name}` : "HEAD", MAX_STEP_BYTES);
  const steps = moves
    // A rename is logged with a move to no commit.
    .filter(({ oid }) => /[^0]/.test(oid))
    .slice(-max)
    .map(({ oid, time, message }) => ({ oid, time: time / 1000, action: message }));
  return { name, steps: steps.reverse() };
}

async function readStepsFromGit(repo: Repository, max: number): Promise<Branch> {
  const lines = (await walkReflog(repo, LATEST_MOVE, max, "%H %gD %gs")).split("\n");
  const moves = lines.map((line) => /^(\w+) ([^ ]+)@\{(\d+)\} (.*)/.exec(line) ?? []);
  const steps = moves.flatMap(([, oid, , time, action = ""]) =>
    oid ? { oid, time: Number(time), action } : [],
  );
  // The reflog names its branch, and asking again would cost another process.
  const ref = moves[0]?.[2];
  if (ref === undefined) return { name: await currentBranch(repo), steps };
  return { name: /^refs\/heads\/(.+)/.exec(ref)?.[1] ?? null, steps };
}

/** A position of HEAD, from its reflog. */
export interface HeadStep {
  oid: string;
  tree: string;
  /** Their hashes, with spaces between. */
  parents: string;
  action: string;
}

/** HEAD's latest `max` positions, newest first. */
export async function readHeadSteps(repo: Repository, max: number): Promise<HeadStep[]> {
  const listing = await walkReflog(repo, "HEAD", max, "%H,%T,%P,%gs");
  return Array.from(
    listing.matchAll(/^(\w+),(\w+),([\w ]*),(.*)/gm),
    ([, oid = "", tree = "", parents = "", action = ""]) => ({ oid, tree, parents, action }),
  );
}

/** One entry of the stash. Each of its parts is a commit. */
export interface StashEntry {
  /** In seconds. */
  time: number;
  work: string | null;
  base: string | null;
  index: string | null;
  untracked: string | null;
}

/** The latest stashes, newest first. Empty when git cannot read them. */
export async function listStashes(repo: Repository, max: number): Promise<StashEntry[]> {
  if (!(await repo.objects.resolve("refs/stash"))) return [];
  const args = ["log", "-g", `-n${max}`, "--format=%ct %H %P", "refs/stash", "--"];
  const lines = (await repo.git(args).catch(() => "")).split("\n").filter(Boolean);
  return lines.map((line) => {
    const [seconds, work = null, base = null, index = null, untracked = null] = line.split(" ");
    return { time: Number(seconds), work, base, index, untracked };
  });
}

/** Empties the reflogs of some refs, so that git can prune their old commits. */
export async function clearReflogs(repo: Repository, refs: readonly string[]): Promise<void> {
  const clear = (...names: string[]): Promise<unknown> =>
    repo.git(["reflog", "expire", "--expire=all", ...names]);
  for (const batch of chunksOf(refs, 100)) {
    // Git fails on a ref that has no reflog, as in a mirror.
    await clear(...batch).catch(async () => {
      for (const ref of batch) {
        if ((await repo.tryGit(["reflog", "exists", ref])).status === 0) await clear(ref);
      }
    });
  }
}

/** Drops the entries of a reflog that the ref no longer leads to, or that lack objects. */
export async function pruneReflog(repo: Repository, ref: string): Promise<void> {
  const which = ["--expire=never", "--expire-unreachable=all", "--stale-fix"];
  const { status } = await repo.tryGit(["reflog", "expire", "--rewrite", ...which, ref]);
  // `--stale-fix` reads the user's history too. If that is damaged, the whole reflog goes instead.
  if (status !== 0) await repo.git(["reflog", "expire", "--expire=all", ref]);
}

/** Whether a reflog goes back so many steps, even if the commit there is missing. */
export async function reflogReaches(
  repo: Repository,
  ref: string,
  steps: number,
): Promise<boolean> {
  const { status } = await repo.tryGit(["rev-parse", "--quiet", "--verify", `${ref}@{${steps}}`]);
  return status === 0;
}
