import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isInWorkTree, trackedMatching } from "../../git/paths.js";
import type { Repository } from "../../git/repository.js";
import { UserError } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import { chosenPath, placeOf, usualPath } from "../target.js";
import { FILE, type MemoryOptions } from "./format.js";

const SEARCH_ORDER = ["founder/MEMORY.md", "MEMORY.md", "docs/MEMORY.md"];

/** The MEMORY.md that governs the project, or where to create it. */
export async function locateMemory(repo: Repository, options: MemoryOptions): Promise<string> {
  const chosen = chosenPath(repo, FILE, options);
  if (chosen) return chosen;
  const usual = usualPath(repo, FILE);
  const exists = (path: string): boolean => existsSync(join(repo.root, path));
  const found =
    SEARCH_ORDER.find(exists) ??
    shallowest((await trackedInAnyFolder(repo)).filter(exists)) ??
    inAnyCase(repo)[0];
  return found ? join(repo.root, found) : usual;
}

/** Every file in the work tree that a render may choose, now or once it exists. */
export async function possibleMemoryFiles(repo: Repository): Promise<string[]> {
  const paths = [
    placeOf(repo, FILE),
    ...SEARCH_ORDER,
    ...(await trackedInAnyFolder(repo)),
    ...inAnyCase(repo),
  ];
  return unique(paths).filter((path) => isInWorkTree(repo, path));
}

const trackedInAnyFolder = (repo: Repository): Promise<string[]> =>
  trackedMatching(repo, ":(glob)**/MEMORY.md");

/** Beside a Memory.md, a new MEMORY.md would be the same file on macOS and Windows. */
const inAnyCase = (repo: Repository): string[] =>
  readdirSync(repo.root).filter((name) => name.toLowerCase() === "memory.md");

function shallowest(paths: readonly string[]): string | undefined {
  const depthOf = (path: string): number => path.split("/").length;
  const least = paths.reduce((depth, path) => Math.min(depth, depthOf(path)), Infinity);
  const candidates = paths.filter((path) => depthOf(path) === least);
  if (candidates.length < 2) return candidates[0];
  throw new UserError(`cannot choose between '${candidates.join("' and '")}'`, {
    hint: `name one with --output, or for good with 'git config ${FILE.setting} <file>'`,
  });
}
