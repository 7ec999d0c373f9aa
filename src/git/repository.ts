import { existsSync, mkdirSync, realpathSync, renameSync, rmSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { cannot, UserError } from "../support/errors.js";
import { temporaryPath } from "../support/owner.js";
import { silentReporter, type Reporter } from "../support/reporter.js";
import { Config } from "./config.js";
import { ObjectReader } from "./object-reader.js";
import { gitComplaint, GitError, runGit } from "./run.js";
import type { Environment, GitOptions, GitPlace, GitResult } from "./run.js";

export interface OpenOptions {
  cwd?: string;
  env?: Environment;
  reporter?: Reporter;
  /**
   * For hooks: never wait for work that grows with the log. When the index is far behind, the log
   * then shows only its latest records.
   */
  hurried?: boolean;
}

export interface Person {
  name: string;
  email: string;
}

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

/** An open repository. It holds nothing that needs closing. */
export class Repository {
  readonly objects: ObjectReader;
  /** Our folder under the common git directory. It may not exist yet. */
  readonly stateDir: string;
  /** The top of the work tree, or the current folder where there is none. */
  readonly root: string;
  private readonly place: GitPlace;

  constructor(
    readonly layout: Layout,
    readonly config: Config,
    readonly env: Environment,
    readonly reporter: Reporter,
    readonly hurried: boolean,
  ) {
    this.root = layout.workTree ?? layout.cwd;
    this.stateDir = join(layout.commonDir, "checkpoint");
    this.place = {
      cwd: this.root,
      env: layout.standalone ? { ...env, GIT_DIR: layout.gitDir } : env,
    };
    this.objects = new ObjectReader(() => (this.exists() ? this.place : null));
  }

  /** Runs git at the root and returns its output without the last line feed. Throws if it fails. */
  async git(args: readonly string[], options?: GitOptions): Promise<string> {
    const result = await this.tryGit(args, options);
    if (result.status !== 0) throw new GitError(args[0] ?? "", result);
    return result.stdout.toString().replace(/\n$/, "");
  }

  /** Runs git at the root, and leaves its exit status to the caller. */
  tryGit(args: readonly string[], options?: GitOptions): Promise<GitResult> {
    return runGit(this.place, args, options);
  }

  /** False outside a repository, until the first save there. */
  exists(): boolean {
    return !this.layout.standalone || existsSync(this.layout.gitDir);
  }

  /** Creates the stand-in repository. It is renamed into place, since first saves may race. */
  async ensureExists(): Promise<void> {
    if (this.exists()) return;
    const { gitDir, cwd } = this.layout;
    const staged = temporaryPath(gitDir);
    try {
      mkdirSync(dirname(gitDir), { recursive: true, mode: 0o700 });
      const init = ["init", "--quiet", "--bare", "--template=", "--object-format=sha1"];
      await this.git(init, { env: { GIT_DIR: staged } });
      await this.git(["config", "checkpoint.folder", cwd], { env: { GIT_DIR: staged } });
      renameSync(staged, gitDir);
    } catch (error) {
      if (existsSync(staged)) rmSync(staged, { recursive: true });
      if (!this.exists()) throw cannot(`create '${gitDir}'`, error);
    }
  }

  /** The user, as git would name them. The e-mail address is empty rather than guessed. */
  author(): Person {
    const { env, config } = this;
    const name = env.GIT_AUTHOR_NAME || config.text("author.name") || config.text("user.name");
    const email = env.GIT_AUTHOR_EMAIL || config.text("author.email") || config.text("user.email");
    return { name: name || accountName(), email: email || env.EMAIL || "" };
  }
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

/** Finds the repository that `cwd` is in, or the private one that stands in outside any. */
export async function openRepository(options: OpenOptions = {}): Promise<Repository> {
  const cwd = realFolder(options.cwd ?? ".");
  const env = withAbsolutePaths(options.env ?? process.env, cwd);
  const readConfig = (extra?: Environment): Promise<GitResult> =>
    runGit({ cwd, env }, ["config", "--list", "-z"], { env: extra });
  const [found, settings] = await Promise.all([runGit({ cwd, env }, DISCOVER), readConfig()]);
  const layout = found.status === 0 ? parseLayout(found, cwd) : await standIn(found, cwd, env);
  const listing = layout.standalone ? await readConfig({ GIT_DIR: layout.gitDir }) : settings;
  const config = new Config(listing.stdout.toString());
  return new Repository(layout, config, env, options.reporter ?? silentReporter, !!options.hurried);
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
  if (!failure.stderr.includes("not a git repository (or any")) {
    throw new UserError(`cannot open the repository: ${gitComplaint(failure)}`, {
      hint: "run 'git status' to see git's advice",
    });
  }
  const { sha256 } = await import("../support/hash.js");
  const name = `${basename(cwd)
    .replace(/[^\w.-]/g, "_")
    .slice(0, 40)}-${sha256(cwd).slice(0, 16)}`;
  const gitDir = join(userStateDir(env), "git-checkpoint", `${name}.git`);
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

export function homeFolder(env: Environment): string {
  return env.HOME || env.USERPROFILE || homedir();
}

function userStateDir(env: Environment): string {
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

function accountName(): string {
  try {
    return userInfo().username;
  } catch {
    return "unknown";
  }
}
