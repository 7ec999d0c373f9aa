import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { inject } from "vitest";
import { openRepository, type OpenOptions } from "../../src/index.js";
import { beginStep } from "./clock.js";
import { LAUNCHER, sealedEnvironment } from "./environment.mjs";
import { inNewProcess, inWarmProcess, type Call, type Result } from "./runners.js";

export interface RunOptions {
  input?: string | Buffer;
  env?: Record<string, string | undefined>;
  /** Relative to the scratch folder. */
  cwd?: string;
}

type Args = (string | RunOptions)[];

const optionsIn = (args: Args) => args.find((arg) => typeof arg !== "string") ?? {};

const reusesProcesses = inject("quick") && process.platform !== "win32";

/** A folder with a home of its own. Each runner takes words, then options if there are any. */
export class Scratch {
  /** What the library warned of, through repositories from `open`. */
  readonly warnings: string[] = [];

  constructor(
    readonly dir: string,
    readonly env: Record<string, string>,
  ) {}

  get home() {
    return this.env.HOME;
  }

  path(...parts: string[]) {
    return resolve(this.dir, ...parts);
  }

  /** The same home, in another folder. */
  at(path: string) {
    return new Scratch(this.path(path), this.env);
  }

  write(path: string, content: string | Buffer) {
    fs.mkdirSync(dirname(this.path(path)), { recursive: true });
    fs.writeFileSync(this.path(path), content);
    return this.path(path);
  }

  read(path: string) {
    return fs.readFileSync(this.path(path), "utf8");
  }

  bytes(path: string) {
    return fs.readFileSync(this.path(path));
  }

  exists(path: string) {
    return fs.existsSync(this.path(path));
  }

  /** Runs any program to its end, whatever its status, as a new process with pipes. */
  exec(program: string, ...args: Args) {
    return inNewProcess(program, this.callOf(args));
  }

  /** Runs git, which must succeed, and returns its output without the last line feed. */
  async git(...args: Args) {
    return succeeded(args, await this.exec("git", ...args)).replace(/\n$/, "");
  }

  /** Runs the bundled command, whatever its status. To test the process itself, use `exec`. */
  run(...args: Args) {
    // Node reads the variable only as it starts.
    const hasPreload = this.env.NODE_OPTIONS ?? optionsIn(args).env?.NODE_OPTIONS;
    if (hasPreload || !reusesProcesses) return this.exec(process.execPath, LAUNCHER, ...args);
    return inWarmProcess(this.callOf(args));
  }

  private callOf(args: Args): Call {
    const { input, env, cwd = "." } = optionsIn(args);
    const words = args.filter((arg) => typeof arg === "string");
    return {
      args: words,
      cwd: this.path(cwd),
      env: { ...beginStep(), ...this.env, ...env },
      input,
    };
  }

  /** Runs the command, which must succeed, and returns its output. */
  async ok(...args: Args) {
    return succeeded(args, await this.run(...args));
  }

  /** Runs a command that prints one JSON object. */
  async json(command: string, ...args: Args) {
    return JSON.parse(await this.ok(command, "--json", ...args));
  }

  /** Runs a command that prints a JSON object a line. */
  async lines(command: string, ...args: Args) {
    const output = await this.ok(command, "--json", ...args);
    return output.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
  }

  /** Saves through the command and returns the entry. */
  checkpoint(title: string, ...args: Args) {
    return this.json("save", "-m", title, ...args);
  }

  /** Writes and commits files, and returns the commit's hash. */
  async commit(subject: string, files: Record<string, string | Buffer> = {}) {
    for (const [path, content] of Object.entries(files)) this.write(path, content);
    if (Object.keys(files).length > 0) await this.git("add", "--", ...Object.keys(files));
    await this.git("commit", "--quiet", "--allow-empty", "-m", subject);
    return this.git("rev-parse", "HEAD");
  }

  /** Opens it through the library, which is much quicker than a process for each step. */
  open(options: OpenOptions = {}) {
    beginStep();
    const warn = (message: string) => void this.warnings.push(message);
    const reporter = { warn, progress: () => undefined };
    return openRepository({ cwd: this.dir, env: this.env, reporter, ...options });
  }

  /** A hash, mode and time for every file below a path, to show that nothing changed. */
  fingerprints(path = ".", skip = /^\.git([\\/]|$)/) {
    const names = fs.readdirSync(this.path(path), { recursive: true }) as string[];
    const files = names.filter(
      (name) => !skip.test(name) && fs.lstatSync(this.path(path, name)).isFile(),
    );
    return Object.fromEntries(
      files.sort().map((name) => {
        const { mode, mtimeMs } = fs.statSync(this.path(path, name));
        const hash = createHash("sha1")
          .update(this.bytes(join(path, name)))
          .digest("hex");
        return [name, `${hash} ${mode} ${mtimeMs}`];
      }),
    );
  }
}

function succeeded(args: Args, { status, stdout, stderr }: Result) {
  if (status !== 0)
    throw new Error(`${JSON.stringify(args).slice(0, 300)} gave ${status}: ${stderr}`);
  return stdout;
}

/** An empty folder that is in no repository. Its parent is free for remotes and worktrees. */
export function scratchFolder() {
  const root = fs.mkdtempSync(join(process.env.SCRATCH_ROOT as string, "case-"));
  fs.mkdirSync(join(root, "project"));
  return new Scratch(join(root, "project"), sealedEnvironment(join(root, "home")));
}

/** A repository on `main`, with one commit unless `empty`. `init` goes to `git init`. */
export async function scratchRepo({ empty = false, init = [] as string[] } = {}) {
  const repo = scratchFolder();
  await repo.git("init", "--quiet", ...init);
  if (!empty) await repo.commit("Start the project", { "README.md": "# Project\n" });
  return repo;
}
