import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { cannot, UserError } from "../support/errors.js";
import { Config } from "./config.js";
import { gitComplaint, runGit, type Environment, type GitResult } from "./run.js";
import { readUsualLayout, usualRoot, type UsualLayout } from "./usual-layout.js";

/** Where a repository's parts are. Every path is absolute. */
export interface Layout {
  /** The folder that the user is in. */
  cwd: string;
  /** Null in a bare repository, inside a git directory, and outside any repository. */
  workTree: string | null;
  gitDir: string;
  commonDir: string;
  objectsDir: string;
  objectFormat: "sha1" | "sha256";
  /** True outside any repository, where a private bare one stands in. */
  standalone: boolean;
}

export interface Discovery {
  layout: Layout;
  config: Config;
  env: Environment;
}

const DISCOVER = [
  "rev-parse",
  "--git-dir",
  "--git-common-dir",
  ...["--git-path", "objects"],
  "--show-object-format",
  "--is-inside-work-tree",
  "--show-cdup",
];

/** Asks git where the repository around a folder is, and for its settings. */
export async function discover(folder: string, given: Environment): Promise<Discovery> {
  const cwd = realFolder(folder);
  const env = withAbsolutePaths(given, cwd);
  // Git starts before anything is awaited, so that it works while the command loads.
  const root = usualRoot(cwd, env);
  const usual = root !== undefined && (await readUsualLayout(root, cwd, env));
  if (usual) return { layout: toLayout(usual, cwd), config: new Config(usual.settings), env };
  const readConfig = (extra?: Environment): Promise<GitResult> =>
    runGit({ cwd, env }, ["config", "--list", "-z"], { env: extra });
  const [found, settings] = await Promise.all([runGit({ cwd, env }, DISCOVER), readConfig()]);
  const layout = found.status === 0 ? parseLayout(found, cwd) : await standIn(found, cwd, env);
  const listing = layout.standalone ? await readConfig({ GIT_DIR: layout.gitDir }) : settings;
  return { layout, config: new Config(listing.stdout.toString()), env };
}

function toLayout({ root, objectFormat }: UsualLayout, cwd: string): Layout {
  const gitDir = join(root, ".git");
  const parts = { gitDir, commonDir: gitDir, objectsDir: join(gitDir, "objects") };
  return { cwd, workTree: root, ...parts, objectFormat, standalone: false };
}

function parseLayout({ stdout }: GitResult, cwd: string): Layout {
  const [gitDir = "", commonDir = "", objectsDir = "", format, inside, up = ""] = stdout
    .toString()
    .split("\n");
  return {
    cwd,
    workTree: inside === "true" || up !== "" ? resolve(cwd, up) : null,
    gitDir: resolve(cwd, gitDir),
    commonDir: resolve(cwd, commonDir),
    objectsDir: resolve(cwd, objectsDir),
    objectFormat: format === "sha256" ? "sha256" : "sha1",
    standalone: false,
  };
}

async function standIn(failure: GitResult, cwd: string, env: Environment): Promise<Layout> {
  // Any other failure is a repository that git refuses, and a save elsewhere would seem lost.
  if (!/^fatal: not a git repository \(or any/m.test(failure.stderr)) {
    throw new UserError(`cannot open the repository: ${gitComplaint(failure)}`, {
      hint: "run 'git status' to see git's advice",
    });
  }
  const gitDir = await storeOfFolder(cwd, env);
  return {
    cwd,
    workTree: null,
    gitDir,
    commonDir: gitDir,
    objectsDir: join(gitDir, "objects"),
    objectFormat: "sha1",
    standalone: true,
  };
}

/** The bare repository that keeps a folder's log while the folder is in no repository. */
export async function storeOfFolder(folder: string, env: Environment): Promise<string> {
  const { sha256 } = await import("../support/hash.js");
  const name = basename(folder)
    .replace(/[^\w.-]/g, "_")
    .slice(0, 40);
  return join(userStateDir(env), "git-checkpoint", `${name}-${sha256(folder).slice(0, 16)}.git`);
}

export function homeFolder(env: Environment): string {
  return env.HOME || env.USERPROFILE || homedir();
}

export function userStateDir(env: Environment): string {
  return env.XDG_STATE_HOME || env.LOCALAPPDATA || join(homeFolder(env), ".local", "state");
}

/** Git hands hooks relative paths, and we run git from the root rather than from `cwd`. */
function withAbsolutePaths(env: Environment, cwd: string): Environment {
  const copy = { ...env };
  for (const name of ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"]) {
    const path = copy[name];
    if (path) copy[name] = resolve(cwd, path);
  }
  return copy;
}

function realFolder(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    throw cannot(`enter '${path}'`, error);
  }
}
