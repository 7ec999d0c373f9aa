import { fork, spawn, type ChildProcess } from "node:child_process";
import { readFileSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";
import { LAUNCHER, PROJECT } from "./environment.mjs";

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

const MAX_WARM = 3;
const idle: ChildProcess[] = [];
let busy = 0;

function startWarmProcess() {
  const program = join(PROJECT, "test", "support", "warm-process.cjs");
  // Each run's functions are new, so optimising them never pays.
  const execArgv = ["--no-opt", "--no-flush-bytecode", "--single-threaded-gc"];
  return fork(program, [LAUNCHER, inject("runFolder")], { execArgv, stdio: "ignore" });
}

/**
 * Runs the bundled command in a Node that has already started, with files for its standard streams.
 * Calls that overlap get a process each, so they still race.
 */
export async function inWarmProcess({ input = "", ...call }: Call) {
  if (busy === MAX_WARM) {
    return inNewProcess(process.execPath, { ...call, input, args: [LAUNCHER, ...call.args] });
  }
  busy++;
  const node = idle.pop() ?? startWarmProcess();
  const base = join(inject("runFolder"), String(node.pid));
  const streams = [`${base}.in`, `${base}.out`, `${base}.err`];
  writeFileSync(streams[0], input);
  const status = await new Promise<number | null>((done, fail) => {
    node.on("message", done).on("exit", done).on("error", fail);
    node.send({ ...call, streams });
  });
  node.removeAllListeners("message").removeAllListeners("exit").removeAllListeners("error");
  const result = resultOf(status, readFileSync(streams[1]), readFileSync(streams[2]));
  for (const path of streams) unlinkSync(path);
  busy--;
  if (node.exitCode === null && node.signalCode === null) idle.push(node);
  return result;
}
