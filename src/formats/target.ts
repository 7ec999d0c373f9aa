import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import type { Repository } from "../git/repository.js";
import { UserError } from "../support/errors.js";
import { followLinks } from "../support/files.js";
import type { RenderOptions } from "./options.js";
import { configuredPath, FILES, fromRoot, type FileProjection } from "./paths.js";

/** The file that `--output` or a setting names, if either does. */
export function chosenPath(
  repo: Repository,
  name: FileProjection,
  { output }: RenderOptions,
): string | undefined {
  return output === undefined ? configuredPath(repo, name) : resolve(repo.layout.cwd, output);
}

/** The usual place of a file that is meant to be committed. */
export function usualPath(repo: Repository, name: FileProjection): string {
  if (repo.layout.workTree || repo.layout.standalone) return join(repo.root, FILES[name].path);
  throw new UserError(`there is no work tree to keep ${FILES[name].path} in`, {
    hint: "run this in a checkout, or pass --output <file>",
  });
}

export function isInWorkTree(repo: Repository, path: string): boolean {
  const inside = fromRoot(repo, path);
  return (
    !!repo.layout.workTree && !isAbsolute(inside) && !/^\.\.(\/|$)|(^|\/)\.git(\/|$)/i.test(inside)
  );
}

function withRealFolders(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(withRealFolders(dirname(path)), basename(path));
}

/**
 * Where a write to `path` lands. The user's own links are followed anywhere. One that came with the
 * repository may not lead out of the work tree, or cloning would let a stranger choose the file.
 */
export async function realTarget(repo: Repository, path: string): Promise<string> {
  const real = withRealFolders(followLinks(path));
  if (real === path || !isInWorkTree(repo, path) || isInWorkTree(repo, real)) return real;
  const parts = fromRoot(repo, path).split("/");
  const steps = parts.map((_, at) => parts.slice(0, at + 1).join("/"));
  const listing = await repo.git(["ls-files", "-z", "--", `:(literal)${parts[0]}`]);
  const link = listing.split("\0").find((name) => steps.includes(name));
  if (link === undefined) return real;
  throw new UserError(`'${link}' is a tracked link that leads out of the work tree, to '${real}'`, {
    hint: "if that is where you want it, name that file with --output",
  });
}
