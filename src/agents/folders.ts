import * as fs from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import type { Repository } from "../git/repository.js";
import { tryParseJson } from "../support/json.js";
import { unique } from "../support/lists.js";
import type { Candidate } from "./agent.js";

// These help to search an agent's own folders for the sessions of one work tree.

export const dashed = (path: string): string => path.replace(/[^a-zA-Z0-9]/g, "-");

/** The work tree's real path, and the one that the shell reached it by. */
export function rootsOf({ root, env, layout }: Repository): string[] {
  const typed = env.PWD && realPath(env.PWD) === layout.cwd ? env.PWD : undefined;
  const depth = foldersUp(layout.cwd, root).length - 1;
  const alias = typed && resolve(typed, ...Array<string>(Math.max(0, depth)).fill(".."));
  return unique([root, ...(alias && realPath(alias) === root ? [alias] : [])]);
}

export function foldersDownTo(repo: Repository): string[] {
  return unique([...rootsOf(repo), ...foldersUp(repo.layout.cwd, repo.root)]);
}

/** From a folder up to `root`, both included. Empty when it is not inside. */
function foldersUp(from: string, root: string): string[] {
  const key = (path: string): string => (process.platform === "win32" ? path.toLowerCase() : path);
  const folders = [from];
  for (let folder = from; key(folder) !== key(root); folder = dirname(folder)) {
    if (dirname(folder) === folder) return [];
    folders.push(dirname(folder));
  }
  return folders;
}

/** A submodule or another worktree kept inside this one is other work. */
export function isInside({ root }: Repository, folder: string): boolean {
  if (folder.length > 4096 || !isAbsolute(folder)) return false;
  const folders = foldersUp(realPath(folder), root);
  return (
    folders.length > 0 && !folders.slice(0, -1).some((each) => fs.existsSync(join(each, ".git")))
  );
}

const HEADER_BYTES = 2048;

/** Tests a file by the `cwd` in its header. One that does not say may be of this work tree. */
export function startedHere(repo: Repository): (path: string) => boolean {
  const verdicts = new Map<string, boolean>();
  return (path) => {
    const header = orElse("", () => readRange(path, 0, HEADER_BYTES).toString());
    const cwd = tryParseJson(/"cwd": ?("(?:[^"\\]|\\.)*")/.exec(header)?.[1] ?? "null");
    if (typeof cwd !== "string") return true;
    if (!verdicts.has(cwd)) verdicts.set(cwd, isInside(repo, cwd));
    return verdicts.get(cwd) === true;
  };
}

export function filesIn(folder: string, depth: number, name: RegExp, placed: boolean): Candidate[] {
  return namesIn(folder).flatMap((member) => {
    const path = join(folder, member);
    if (name.test(member)) return { path, placed };
    const descends = depth > 0 && member !== "subagents";
    return descends ? filesIn(path, depth - 1, name, placed) : [];
  });
}

/** Some bytes from the middle of a plain file. */
export function readRange(
  path: string,
  start: number,
  length: number,
  bytes: Buffer = Buffer.allocUnsafe(length),
): Buffer {
  const file = fs.openSync(path, "r");
  try {
    return bytes.subarray(0, fs.readSync(file, bytes, 0, length, start));
  } finally {
    fs.closeSync(file);
  }
}

/** Agents delete their files as they expire, and most users have only some of these folders. */
export function orElse<T>(fallback: T, read: () => T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

export const namesIn = (folder: string): string[] =>
  fs.existsSync(folder) ? orElse([], () => fs.readdirSync(folder)) : [];

export const modified = (path: string): number =>
  orElse(0, () => fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);

export const textOf = (path: string): string => orElse("", () => fs.readFileSync(path, "utf8"));

const realPath = (path: string): string =>
  orElse(resolve(path), () => fs.realpathSync.native(path));
