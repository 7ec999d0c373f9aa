import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { devNull, userInfo } from "node:os";
import { dirname, join } from "node:path";
import { cannot } from "../support/errors.js";
import { temporaryPath } from "../support/owner.js";
import { silentReporter, type Reporter } from "../support/reporter.js";
import type { Config } from "./config.js";
import { discover, type Discovery, type Layout } from "./discover.js";
import { ObjectReader } from "./object-reader.js";
import { GitError, runGit } from "./run.js";
import type { Environment, GitOptions, GitPlace, GitResult } from "./run.js";

export { homeFolder, userStateDir } from "./discover.js";

export interface OpenOptions {
  cwd?: string;
  env?: Environment;
  reporter?: Reporter;
  /**
   * For hooks: never wait for work that grows with the log. When the index is far behind, the log
   * then shows only its latest records.
   */
  inHook?: boolean;
  /** @deprecated Use `inHook`. */
  hurried?: boolean;
}

export interface Person {
  name: string;
  email: string;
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
    readonly inHook: boolean,
  ) {
    this.root = layout.workTree ?? layout.cwd;
    this.stateDir = join(layout.commonDir, "checkpoint");
    this.place = {
      cwd: this.root,
      env: layout.standalone ? { ...env, GIT_DIR: layout.gitDir } : env,
    };
    this.objects = new ObjectReader(() => (this.exists() ? this.place : null));
  }

  /** @deprecated Use `inHook`. */
  get hurried(): boolean {
    return this.inHook;
  }

  /** Runs git at the root and returns its output without the last line feed. Throws if it fails. */
  async git(args: readonly string[], options?: GitOptions): Promise<string> {
    const result = await this.tryGit(args, options);
    if (result.status !== 0) throw new GitError(args[0] ?? "", result);
    return result.stdout.toString().replace(/\n$/, "");
  }

  /** Runs git at the root, and leaves its exit status to the caller. */
  tryGit(args: readonly string[], options?: GitOptions): Promise<GitResult> {
    const config = [...hooksOff(this.config, args[0] ?? ""), ...(options?.config ?? [])];
    return runGit(this.place, args, { ...options, config });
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
    // Git gives its hooks the commit's author, who after an amend or a rebase may be someone else.
    const role = this.inHook && env.GIT_AUTHOR_DATE ? "COMMITTER" : "AUTHOR";
    const stated = (part: "name" | "email"): string | undefined =>
      env[`GIT_${role}_${part.toUpperCase()}`] ||
      config.text(`author.${part}`) ||
      config.text(`user.${part}`) ||
      env[`GIT_AUTHOR_${part.toUpperCase()}`];
    return { name: stated("name") || accountName(), email: stated("email") || env.EMAIL || "" };
  }
}

/** Finds the repository that `cwd` is in, or the private one that stands in outside any. */
export async function openRepository(options: OpenOptions = {}): Promise<Repository> {
  return toRepository(await discover(options.cwd ?? ".", options.env ?? process.env), options);
}

export function toRepository({ layout, config, env }: Discovery, options: OpenOptions): Repository {
  const inHook = !!(options.inHook ?? options.hurried);
  return new Repository(layout, config, env, options.reporter ?? silentReporter, inHook);
}

// Other commands keep the user's settings, since some are asked where the hooks are.
const RUNS_HOOKS = new Set(["update-ref", "reflog", "fast-import", "init", "fetch", "push"]);
const EVENTS = ["reference-transaction", "pre-push"];

/** The settings that keep a command from running the user's hooks, which are for their own refs. */
function hooksOff(config: Config, command: string): string[] {
  if (!RUNS_HOOKS.has(command)) return [];
  // Hooks in config ignore core.hooksPath, and git 2.54 can turn them off only by name.
  const names = config.names().flatMap((name) => /^hook\.([^=]+)\.event$/.exec(name)?.[1] ?? []);
  const switches = [...EVENTS, ...names].map((name) => `hook.${name}.enabled=false`);
  return [`core.hooksPath=${devNull}`, ...switches];
}

function accountName(): string {
  try {
    return userInfo().username;
  } catch {
    return "unknown";
  }
}
