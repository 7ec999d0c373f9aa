import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { expect, inject, test } from "vitest";
import { UserError } from "../../src/index.js";
import { LAUNCHER } from "../support/environment.mjs";
import { seeded } from "../support/random.mjs";
import type { Scratch } from "../support/scratch.js";
import { expectCleanFsck } from "./checks.js";

export type Random = ReturnType<typeof seeded>;

export interface Outcome {
  killed: boolean;
  status: number | null;
  output: string;
}

/** Only the command that is killed is a process. The rest use the library, at a third of the cost. */
export interface Victim {
  repo: Scratch;
  /** Sets up one round and gives the arguments of the command to kill. */
  prepare(round: number): Promise<string[]>;
  /** Runs the command in another way, and kills it after a delay. */
  run?(args: string[], delayMs: number): Promise<Outcome>;
  /** Checks what a kill left, and that the work can go on. */
  recover(round: number, outcome: Outcome, args: string[]): Promise<void>;
  /** Checks what all the rounds left. */
  finish?(): Promise<void>;
}

const KILLS_IN_SHORT_FORM = 6;
const NEVER_MS = 600_000;

/** False when the process had already ended. */
export function kill(pid: number) {
  try {
    return process.kill(pid, "SIGKILL");
  } catch {
    return false;
  }
}

function runAndKill(repo: Scratch, args: string[], delayMs: number, withChildren: boolean) {
  const child = spawn(process.execPath, [LAUNCHER, ...args], {
    cwd: repo.dir,
    env: repo.env,
    detached: true,
  });
  const timer = setTimeout(() => kill(withChildren ? -child.pid : child.pid), delayMs);
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (chunk) => (output += chunk));
  child.on("exit", () => clearTimeout(timer));
  return new Promise<Outcome>((done) =>
    child.on("close", (status) => done({ killed: status === null, status, output })),
  );
}

/** The next step works, at worst after the remedy that it names for a lock. */
export async function next<T>(step: () => Promise<T>): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await step();
    } catch (error) {
      const said = error instanceof UserError ? `${error.message} ${error.hint}` : "";
      const [, lock] = /'([^']+\.lock)'.*remove/.exec(said) ?? [];
      if (!lock || attempt === 3) throw error;
      rmSync(lock, { force: true });
    }
  }
}

/** Goes on until enough kills have landed on a running command. */
async function killRepeatedly(victim: Victim, wanted: number, random: Random) {
  const { repo, prepare, run, recover, finish } = victim;
  let [kills, typicalMs] = [0, 0];
  for (let round = 0; kills < wanted; round++) {
    expect(round, "the kills keep missing").toBeLessThan(30 + wanted * 3);
    const args = await prepare(round);
    // Node's own start is the first third, and nothing is written then.
    const delayMs = round % 20 === 0 ? NEVER_MS : typicalMs * (0.3 + 0.75 * random.next());
    const started = performance.now();
    const outcome = await (run?.(args, delayMs) ??
      runAndKill(repo, args, delayMs, random.next() < 0.5));
    if (outcome.killed) kills++;
    else {
      expect(outcome.status, outcome.output).toBe(0);
      typicalMs = performance.now() - started;
    }
    await recover(round, outcome, args);
  }
  await finish?.();
  await expectCleanFsck(repo);
}

/**
 * Declares `kills` kills of one command in the full form. They come in batches that run side by
 * side, each in a new repository, so that no check grows with the total.
 */
export function killsDuring(
  name: string,
  { kills, batch }: { kills: number; batch: number },
  setUp: (random: Random) => Promise<Victim>,
) {
  const total = inject("short") ? KILLS_IN_SHORT_FORM : Math.ceil(kills * inject("scale"));
  for (let done = 0; done < total; done += batch) {
    const count = Math.min(batch, total - done);
    const title = `kills ${done + 1} to ${done + count} during ${name}`;
    test.skipIf(process.platform === "win32").concurrent(title, async () => {
      const random = seeded(inject("seed") * 100_000 + done);
      const victim = await setUp(random);
      await killRepeatedly(victim, count, random);
      rmSync(victim.repo.path(".."), { recursive: true, force: true, maxRetries: 5 });
    });
  }
}
