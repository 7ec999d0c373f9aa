import { spawn, type ChildProcessByStdio } from "node:child_process";
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { cannot, errorCode, UserError } from "../support/errors.js";
import { endProcessTree } from "../support/process-tree.js";
import { programPath } from "../support/programs.js";

export type Environment = Record<string, string | undefined>;

export interface GitPlace {
  cwd: string;
  env: Environment;
}

export interface GitOptions {
  input?: string | Uint8Array | Iterable<Uint8Array> | AsyncIterable<Uint8Array>;
  /** Added to the environment. An undefined value removes the variable. */
  env?: Environment;
  /** `name=value` settings for this run alone. */
  config?: readonly string[];
  /** Stops git, and all that it started, after this long without a byte of output. */
  stallMs?: number;
  /** Stops git once it has printed this many bytes. */
  maxBytes?: number;
  /** Sees standard output as it comes. */
  onOutput?: (chunk: Buffer) => void;
  /** Stops git when it is aborted. */
  signal?: AbortSignal;
  /**
   * Runs git in a session of its own. A kill of our process group then cannot make it leave a lock
   * behind, and nothing that it starts can prompt on the terminal.
   */
  detached?: boolean;
}

export interface GitResult {
  /** Null when a signal ended git. */
  status: number | null;
  stdout: Buffer;
  stderr: string;
  /** True when `stallMs`, `maxBytes` or `signal` stopped it. */
  stalled: boolean;
}

const ENVIRONMENT: Environment = {
  GIT_OPTIONAL_LOCKS: "0",
  GIT_NO_LAZY_FETCH: "1",
  GIT_NO_REPLACE_OBJECTS: "1",
  // We match a few of git's messages.
  LANGUAGE: "en",
};

const USES_NETWORK = new Set(["ls-remote", "fetch", "push"]);
// Older gits ignore GIT_NO_LAZY_FETCH, but no partial clone can fetch without a protocol.
const OFFLINE: Environment = { GIT_ALLOW_PROTOCOL: "none" };

const SETTINGS = [
  // Without this, `git diff` rewrites the index even when optional locks are off.
  "diff.autoRefreshIndex=false",
  "core.fsync=reference,loose-object",
  "color.ui=false",
  "log.showSignature=false",
  "i18n.logOutputEncoding=UTF-8",
];

type GitProcess = ChildProcessByStdio<Writable | null, Readable, Readable>;

/** Starts a git that stays to be talked to. */
export function startGit(
  place: GitPlace,
  args: readonly string[],
  options: GitOptions = {},
): ChildProcessWithoutNullStreams {
  return spawnGit(place, args, options, "pipe") as ChildProcessWithoutNullStreams;
}

/** Every git process of ours comes from here. */
function spawnGit(
  place: GitPlace,
  args: readonly string[],
  { env, config = [], detached = false }: GitOptions,
  stdin: "pipe" | "ignore",
): GitProcess {
  // Our own settings must not show up as the user's.
  const settings = args[0] === "config" ? config : [...SETTINGS, ...config];
  const words = [...settings.flatMap((setting) => ["-c", setting]), ...args];
  const network = USES_NETWORK.has(args[0] ?? "") ? {} : OFFLINE;
  const child = spawn(programPath("git", place.env), words, {
    cwd: place.cwd,
    env: { ...place.env, ...ENVIRONMENT, ...network, ...env },
    stdio: [stdin, "pipe", "pipe"],
    windowsHide: true,
    detached: detached && process.platform !== "win32",
  }) as GitProcess;
  // A git that exits early closes its input; its status tells the story.
  child.stdin?.on("error", () => undefined);
  // Left alone, Node would go on to shut down the writing side of each socket, which nobody used.
  for (const output of [child.stdout, child.stderr]) output.on("end", () => output.destroy());
  return child;
}

/** Runs git to its end. Only a failure to start it throws. */
export function runGit(
  place: GitPlace,
  args: readonly string[],
  options: GitOptions = {},
): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    const { input } = options;
    const child = spawnGit(place, args, options, input === undefined ? "ignore" : "pipe");
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    let stalled = false;
    let received = 0;
    const stop = (): void => {
      stalled = true;
      child.kill();
      // A transport helper may outlive git and hold the pipes open.
      child.stdout.destroy();
      child.stderr.destroy();
    };
    const giveUp = (): void => {
      // Left alone, ssh or a signing program would go on prompting, with the terminal's echo off.
      const running = child.exitCode === null && child.signalCode === null;
      if (child.pid !== undefined && running) endProcessTree(child.pid);
      stop();
    };
    const timer = options.stallMs === undefined ? undefined : setTimeout(giveUp, options.stallMs);
    const keepIn = (chunks: Buffer[]) => (chunk: Buffer) => {
      chunks.push(chunk);
      timer?.refresh();
      if ((received += chunk.length) > (options.maxBytes ?? Infinity)) stop();
    };
    child.stdout.on("data", keepIn(stdout));
    child.stderr.on("data", keepIn(stderr));
    if (options.onOutput) child.stdout.on("data", options.onOutput);
    options.signal?.addEventListener("abort", stop);
    child.on("error", (error) => reject(cannotStartGit(error)));
    child.on("close", (status) => {
      clearTimeout(timer);
      const message = Buffer.concat(stderr).toString();
      resolve({ status, stdout: Buffer.concat(stdout), stderr: message, stalled });
    });
    if (!child.stdin || input === undefined) return;
    feed(child.stdin, input).catch((error: Error) => {
      child.kill();
      reject(error);
    });
  });
}

async function feed(stdin: Writable, input: NonNullable<GitOptions["input"]>): Promise<void> {
  if (typeof input === "string" || input instanceof Uint8Array) return void stdin.end(input);
  for await (const chunk of input) {
    if (stdin.destroyed) return;
    await new Promise((written) => stdin.write(chunk, written));
  }
  stdin.end();
}

export function cannotStartGit(error: unknown): UserError {
  if (errorCode(error) !== "ENOENT") return cannot("run git", error);
  return new UserError("cannot run git", { hint: "install git and put it on PATH" });
}

/** Git's own complaint, on one line and without its `fatal:` labels. */
export function gitComplaint({ stderr, status }: Pick<GitResult, "stderr" | "status">): string {
  const lines = stderr.split(/[\r\n]+/).filter((line) => line.trim() !== "");
  const labelled = lines.filter((line) => /^(fatal|error): /.test(line));
  const chosen = (labelled.length > 0 ? labelled : lines).slice(0, 3);
  const text = chosen.map((line) => line.replace(/^(fatal|error): /, "")).join("; ");
  return text || (status === null ? "it was killed" : `exit status ${status}`);
}

/** Git's words for a lock that is held, or that a killed git left. It captures the file. */
export const LOCK_EXISTS = /Unable to create '(.+\.lock)': File exists/;
export const LOCK_REMEDY = "remove that file if no git is running, then try again";

const REMEDIES: [sign: RegExp, hint: string][] = [
  [/No space left on device|quota exceeded/, "free some disk space and try again"],
  [/Permission denied|Read-only file system/, "make the repository writable and try again"],
  [LOCK_EXISTS, LOCK_REMEDY],
];

export class GitError extends UserError {
  constructor(
    command: string,
    readonly result: GitResult,
  ) {
    super(`git ${command} failed: ${gitComplaint(result)}`, {
      hint: REMEDIES.find(([sign]) => sign.test(result.stderr))?.[1],
    });
  }
}
