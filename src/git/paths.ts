import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { unique } from "../support/lists.js";
import type { Repository } from "./repository.js";

/** Has git take the paths on its command line as they are, whatever the user's settings. */
export const LITERAL_PATHS = { env: { GIT_LITERAL_PATHSPECS: "1", GIT_GLOB_PATHSPECS: undefined } };

/** A path as git names it: from the top of the work tree, with forward slashes. */
export function fromRoot(repo: Repository, path: string): string {
  return relative(repo.root, resolve(repo.root, path)).split(sep).join("/");
}

/** A folder counts as inside itself. Links are not followed. */
export function isInside(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return steps !== ".." && !steps.startsWith(`..${sep}`) && !isAbsolute(steps);
}

/** Whether a path is among the user's files, as opposed to in a git directory or elsewhere. */
export function isInWorkTree(repo: Repository, path: string): boolean {
  const { workTree, commonDir } = repo.layout;
  const absolute = resolve(repo.root, path);
  if (!workTree || !isInside(workTree, absolute)) return false;
  // Git tracks nothing under the name `.git`, at any depth and in any case.
  if (/(^|\/)\.git(\/|$)/i.test(fromRoot(repo, path))) return false;
  // The git directory may have another name, and a bare one may hold its own work trees.
  return !isInside(commonDir, absolute) || isInside(commonDir, workTree);
}

/** The tracked files at or under a path, named from the top of the work tree. */
export function trackedPaths(repo: Repository, path: string): Promise<string[]> {
  return trackedMatching(repo, `:(literal)${fromRoot(repo, path) || "."}`);
}

/** The tracked files that a pathspec matches. It may use wildcards and magic such as `:(glob)`. */
export async function trackedMatching(repo: Repository, pathspec: string): Promise<string[]> {
  if (!repo.layout.workTree) return [];
  const env = { GIT_LITERAL_PATHSPECS: undefined };
  const listing = await repo.git(["ls-files", "-z", "--", pathspec], { env });
  return unique(listing.split("\0").filter(Boolean));
}

/** False outside the work tree, and when git cannot say. */
export async function isTracked(repo: Repository, path: string): Promise<boolean> {
  return isInWorkTree(repo, path) && (await trackedPaths(repo, path).catch(() => [])).length > 0;
}

/** Whether git tracks a file, here or in another checkout that holds it. */
export async function isTrackedAnywhere(repo: Repository, path: string): Promise<boolean> {
  if (isInside(repo.layout.commonDir, path)) return false;
  if (isInWorkTree(repo, path)) return isTracked(repo, path);
  const listing = await repo.tryGit(["-C", dirname(path), "ls-files", "--", path], LITERAL_PATHS);
  return listing.stdout.length > 0;
}

/** The files under a work tree's root that match a pathspec: tracked, untracked or ignored. */
export async function listWorktreeFiles(
  repo: Repository,
  root: string,
  pathspec: string,
): Promise<string[]> {
  // With no exclude option, this lists ignored files too.
  const { stdout } = await repo.tryGit(
    ["-C", root, "ls-files", "-z", "--cached", "--others", "--", pathspec],
    { env: { GIT_DIR: repo.layout.gitDir, GIT_WORK_TREE: root } },
  );
  return stdout.toString().split("\0").filter(Boolean);
}

/** Whether a symbolic link is tracked at or under a path. */
export async function hasTrackedLink(repo: Repository, path: string): Promise<boolean> {
  return /^120000 /m.test(await repo.git(["ls-files", "--stage", "--", path], LITERAL_PATHS));
}

/** Undefined when git cannot say, as for a path inside a submodule. A tracked file is not ignored. */
export async function isIgnored(repo: Repository, path: string): Promise<boolean | undefined> {
  const name = `./${fromRoot(repo, path)}`;
  const { status } = await repo.tryGit(["check-ignore", "--quiet", "--", name]);
  return status === 0 || status === 1 ? status === 0 : undefined;
}

export interface Attribute {
  /** The path's bytes as Latin-1. */
  name: string;
  attribute: string;
  value: string;
}

/** Those of some attributes that are set on some paths, in the order asked. Paths are Latin-1. */
export async function readAttributes(
  repo: Repository,
  names: readonly string[],
  attributes: readonly string[],
): Promise<Attribute[]> {
  const input = Buffer.from(names.map((name) => `${name}\0`).join(""), "latin1");
  const { stdout } = await repo.tryGit(["check-attr", "-z", "--stdin", ...attributes], { input });
  return Array.from(
    stdout.toString("latin1").matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/g),
    ([, name = "", attribute = "", value = ""]) => ({ name, attribute, value }),
  ).filter(({ value }) => value !== "unspecified" && value !== "unset");
}
