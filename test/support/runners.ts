import { fork, spawn, type ChildProcess } from "node:child_process";
import { readFileSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LAUNCHER, PROJECT, SMALL_HEAP } from "./environment.mjs";

export interface Call {
  args: string[];
  cwd: string;
  env: Record<string, string | undefined>;
  input?: string | Buffer;
}

export interface Result {
  /** Null when a signal ended it. */
  status: number | null;
  stdout: string;
  stderr: string;
  bytes: Buffer;
}

function resultOf(status: number | null, bytes: Buffer, errors: Buffer): Result {
  return { status, stdout: bytes.toString(), stderr: errors.toString(), bytes };
}

/** Runs a program in a new process, with pipes for its standard streams. */
export function inNewProcess(program: string, { args, cwd, env, input }: Call) {
  const child = spawn(program, args, { cwd, env });
  const out: Buffer[] = [];
  const err: Buffer[] = [];
  child.stdout.on("data", (chunk) => out.push(chunk));
  child.stderr.on("data", (chunk) => err.push(chunk));
  child.stdin.on("error", () => undefined).end(input);
  return new Promise<Result>((done, fail) => {
    child.on("error", fail);
    child.on("close", (status) => done(resultOf(status, Buffer.concat(out), Buffer.concat(err))));
  });
}

const MAX_IDLE = 3;

/**
 * Hands calls to long-lived helpers, with files for the standard streams. A helper answers with a
 * status as a "message". Calls that overlap get a helper each, so they still race as processes.
 */
function pool(
  start: () => ChildProcess,
  ask: (helper: ChildProcess, call: Call, streams: string[]) => void,
) {
  const idle: ChildProcess[] = [];
  return async ({ input = "", ...call }: Call) => {
    const helper = idle.pop() ?? start();
    const base = join(process.env.SCRATCH_ROOT as string, String(helper.pid));
    const streams = [`${base}.in`, `${base}.out`, `${base}.err`];
    writeFileSync(streams[0], input);
    const status = await new Promise<number | null>((done, fail) => {
      ask(helper.on("message", done).on("exit", done).on("error", fail), call, streams);
    });
    helper.removeAllListeners("message").removeAllListeners("exit").removeAllListeners("error");
    const result = resultOf(status, readFileSync(streams[1]), readFileSync(streams[2]));
    for (const path of streams) unlinkSync(path);
    const isAlive = helper.exitCode === null && helper.signalCode === null;
    if (isAlive && idle.length < MAX_IDLE) idle.push(helper);
    else helper.kill();
    return result;
  };
}

const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** Runs git from a shell, since forking a process as large as vitest's costs more than git does. */
export const gitFromShell = pool(
  () => {
    const shell = spawn("/bin/sh", { env: {}, stdio: ["pipe", "pipe", "inherit"] });
    shell.stdout.on("data", (line) => shell.emit("message", Number(line)));
    return shell;
  },
  (shell, { args, cwd, env }, streams) => {
    const variables = Object.entries(env).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}=${quote(value)}`,
    );
    const git = [...variables, "git", ...args.map(quote)].join(" ");
    const [input, out, err] = streams.map(quote);
    shell.stdin?.write(`{ cd ${quote(cwd)} && ${git}; } <${input} >${out} 2>${err}; echo $?\n`);
  },
);

/** Runs the bundled command in a Node that has already started. */
export const inWarmProcess = pool(
  () =>
    fork(join(PROJECT, "test", "support", "warm-process.cjs"), [LAUNCHER], {
      // Each run's functions are new, so optimising them never pays.
      execArgv: ["--no-opt", "--no-flush-bytecode", "--single-threaded-gc"],
      env: { ...process.env, ...SMALL_HEAP },
      stdio: "ignore",
    }),
  (node, call, streams) => node.send({ ...call, streams }),
);
