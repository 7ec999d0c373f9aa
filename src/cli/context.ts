import { fstatSync } from "node:fs";
import { resolve } from "node:path";
import { isatty } from "node:tty";
import { discover, type Discovery } from "../git/discover.js";
import { toRepository, type OpenOptions, type Repository } from "../git/repository.js";
import { readLimited } from "../support/files.js";
import type { Reporter } from "../support/reporter.js";
import { oneLine } from "../support/text.js";
import { Output } from "./output.js";
import { startPager, wantsColour } from "./terminal.js";

/** A cause and its remedy on one line. */
export function diagnostic(label: string, message: string, hint?: string): string {
  return oneLine(`${label}: ${message}${hint ? `; ${hint}` : ""}`);
}

/** The world that a command runs in. */
export class Context {
  readonly env = process.env;
  readonly out = new Output(1, isatty(1) || this.isPagedByGit());
  readonly err = new Output(2, isatty(2));
  readonly reporter = createReporter(this.err);
  /** From `--color` or `--no-color`. */
  colour: boolean | undefined;
  private discovery: Promise<Discovery> | undefined;
  private opening: Promise<Repository> | undefined;
  private closePager: (() => Promise<void>) | undefined;

  /** Whether there is a person to ask. */
  get interactive(): boolean {
    return isatty(0);
  }

  /** Sets git looking for the repository, so that it works while the command loads. */
  lookAhead(): void {
    this.discovery = discover(".", this.env);
    // A command that needs no repository never hears of a failure.
    this.discovery.catch(() => undefined);
  }

  /** The repository that the user is in. The first call's options hold for the rest. */
  repo(options: OpenOptions = {}): Promise<Repository> {
    return (this.opening ??= this.open(options));
  }

  private async open(options: OpenOptions): Promise<Repository> {
    const { cwd = ".", env = this.env } = options;
    const early = env === this.env && resolve(cwd) === resolve(".") ? this.discovery : undefined;
    const found = await (early ?? discover(cwd, env));
    const repo = toRepository(found, { reporter: this.reporter, ...options });
    this.out.colour = this.colour ?? wantsColour(repo, this.out.onScreen);
    return repo;
  }

  /** Pages what follows, when it goes to a terminal. */
  async page(): Promise<void> {
    if (isatty(1)) this.closePager ??= await startPager(await this.repo(), this.out);
  }

  /** A file that the user named, or standard input for `-`. */
  read(path: string, limit: number): Buffer {
    return path === "-"
      ? readLimited(0, limit, "standard input")
      : readLimited(resolve(path), limit, `'${path}'`);
  }

  /** Asks on the terminal. Check `interactive` first. Ctrl-D gives an empty answer. */
  async ask(question: string): Promise<string> {
    this.out.flush();
    const { createInterface } = await import("node:readline");
    const prompt = createInterface({ input: process.stdin, output: process.stderr });
    return new Promise<string>((answer) => {
      prompt.on("close", () => answer("")).question(question, answer);
    }).finally(() => prompt.close());
  }

  async confirm(question: string): Promise<boolean> {
    return /^y(es)?$/i.test((await this.ask(`${question} [y/N] `)).trim());
  }

  async finish(): Promise<void> {
    try {
      this.out.flush();
    } finally {
      await this.closePager?.();
    }
  }

  /** The variable is inherited by whatever a pager starts, so a plain file is ruled out too. */
  private isPagedByGit(): boolean {
    return !!process.env.GIT_PAGER_IN_USE && fstatSync(1).isFIFO();
  }
}

const PROGRESS_DELAY_MS = 500;

function createReporter(err: Output): Reporter {
  let nextAt = PROGRESS_DELAY_MS;
  let showing = false;
  return {
    warn(message, hint) {
      if (showing) err.status("");
      err.line(diagnostic("warning", message, hint));
    },
    progress(label, done, total) {
      if (!err.onScreen || total < 1000) return;
      const now = process.uptime() * 1000;
      if (done < total ? now < nextAt : !showing) return;
      nextAt = now + 100;
      err.status(`${label}: ${Math.floor((done / total) * 100)}% (${done}/${total})`);
      showing = done < total;
      if (!showing) err.line(", done.");
    },
  };
}
