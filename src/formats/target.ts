import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fromRoot, isInWorkTree, trackedPaths } from "../git/paths.js";
import type { Repository } from "../git/repository.js";
import { UserError } from "../support/errors.js";
import { followLinks } from "../support/files.js";
import type { CommonOptions, FormatFile } from "./format.js";

/** The words in `checkpoint.render`, whether or not they name formats. */
export function namesToRender(repo: Repository): string[] {
  return repo.config.all("checkpoint.render").flatMap((value) => value.match(/[^\s,]+/g) ?? []);
}

/** The absolute path that a file's setting gives, if it is set. */
function configuredPath(repo: Repository, { setting }: FormatFile): string | undefined {
  const path = repo.config.text(setting);
  return path ? resolve(repo.root, path) : undefined;
}

/** Where a file goes without `--output`, from the top of the work tree. */
export function placeOf(repo: Repository, file: FormatFile): string {
  const configured = configuredPath(repo, file);
  return configured ? fromRoot(repo, configured) : file.path;
}

/** The file that `--output` or a setting names, if either does. */
export function chosenPath(
  repo: Repository,
  file: FormatFile,
  { output }: CommonOptions,
): string | undefined {
  return output === undefined ? configuredPath(repo, file) : resolve(repo.layout.cwd, output);
}

/** The usual place of a file that is meant to be committed. */
export function usualPath(repo: Repository, { path }: FormatFile): string {
  if (repo.layout.workTree || repo.layout.standalone) return join(repo.root, path);
  throw new UserError(`there is no work tree to keep ${path} in`, {
    hint: "run this in a checkout, or pass --output <file>",
  });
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
  const link = (await trackedPaths(repo, parts[0] ?? "")).find((name) => steps.includes(name));
  if (link === undefined) return real;
  throw new UserError(`'${link}' is a tracked link that leads out of the work tree, to '${real}'`, {
    hint: "if that is where you want it, name that file with --output",
  });
}
