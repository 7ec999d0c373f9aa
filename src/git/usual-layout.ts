import { lstatSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { runGit, type Environment } from "./run.js";

/** A work tree with its repository in a `.git` folder, and nothing moved elsewhere. */
export interface UsualLayout {
  root: string;
  objectFormat: "sha1" | "sha256";
  /** As `git config --list -z` prints them. */
  settings: string;
}

const MOVES = ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_CONFIG"];
const MOVED_WORK_TREE = /^core\.(worktree(\n|$)|bare(?!\nfalse$)(\n|$))/;

/** Where the top of the work tree is if the layout is the usual one. Only git can confirm it. */
export function usualRoot(cwd: string, env: Environment): string | undefined {
  const root = MOVES.every((name) => env[name] === undefined) ? nearestRoot(cwd) : undefined;
  return root?.includes(delimiter) ? undefined : root;
}

/**
 * Spares most commands a process. Git says which file each setting is from, and so which repository
 * it found and trusts. Undefined for any other layout, which takes `git rev-parse`.
 */
export async function readUsualLayout(
  root: string,
  cwd: string,
  env: Environment,
): Promise<UsualLayout | undefined> {
  // Git names the file from the top of the work tree, so it must not find another one further up.
  const ceilings = [env.GIT_CEILING_DIRECTORIES, dirname(root)].filter(Boolean).join(delimiter);
  const { status, stdout } = await runGit(
    { cwd, env },
    ["config", "--list", "-z", "--show-scope", "--show-origin"],
    { env: { GIT_CEILING_DIRECTORIES: ceilings } },
  );
  const fields = stdout.toString().split("\0");
  const all: string[] = [];
  const own: string[] = [];
  for (let at = 0; at + 2 < fields.length; at += 3) {
    const setting = fields[at + 2] as string;
    all.push(setting);
    if (fields[at] === "local" && fields[at + 1] === "file:.git/config") own.push(setting);
  }
  const isMoved = all.some((each) => each.startsWith("core.") && MOVED_WORK_TREE.test(each));
  if (status !== 0 || own.length === 0 || isMoved) return undefined;
  const objectFormat = own.includes("extensions.objectformat\nsha256") ? "sha256" : "sha1";
  return { root, objectFormat, settings: all.join("\0") };
}

/** The nearest folder that has a `.git`, if that is a folder too. */
function nearestRoot(folder: string): string | undefined {
  try {
    const found = lstatSync(join(folder, ".git"), { throwIfNoEntry: false });
    if (found) return found.isDirectory() ? folder : undefined;
  } catch {
    return undefined;
  }
  return dirname(folder) === folder ? undefined : nearestRoot(dirname(folder));
}
