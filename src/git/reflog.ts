import * as fs from "node:fs";
import { join } from "node:path";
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
const MAX_MOVES = 3000;

/** The latest moves of `HEAD` or of a ref with its whole name, oldest first. */
export async function readReflog(repo: Repository, ref: string): Promise<Move[]> {
  if (!fs.existsSync(join(repo.layout.commonDir, "reftable"))) return readReflogFile(repo, ref);
  if (!(await repo.objects.resolve(ref))) return [];
  const args = ["log", "-g", `-n${MAX_MOVES}`, "--date=unix", "--format=%H %gd %gs", ref, "--"];
  const { stdout } = await repo.tryGit(args, { config: ["log.showSignature=false"] });
  return movesIn(stdout.toString(), /^(\w+) \S*@\{(\d+)\} (.*)/gm).reverse();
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
