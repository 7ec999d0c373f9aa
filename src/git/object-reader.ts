import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Socket } from "node:net";
import { cannotStartGit, startGit, type GitPlace } from "./run.js";

export interface GitObject {
  oid: string;
  type: string;
  size: number;
  /** Empty when `size` is over the limit that was asked for. */
  content: Buffer;
}

/** Is given an object's bytes in order, as they arrive. It must not throw. */
export type ByteSink = (bytes: Buffer) => void;

interface Request {
  name: string;
  limit: number;
  sink: ByteSink | undefined;
  resolve(object: GitObject | null): void;
  reject(error: Error): void;
}

interface Body {
  object: GitObject;
  /** Bytes still to come, the closing line feed included. */
  remaining: number;
}

// An idle git keeps old packs open, which on Windows would block the user's `git gc`.
const IDLE_MS = 1000;
// Git keeps every commit that it has parsed, and every part of a pack that it has mapped.
const MAX_SERVED = 50_000;

/** Reads objects through one `git cat-file --batch`. Reads that overlap share a round trip. */
export class ObjectReader {
  private child: ChildProcessWithoutNullStreams | undefined;
  private requests: Request[] = [];
  private answered = 0;
  private served = 0;
  private unsent = "";
  private header = "";
  private body: Body | undefined;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(private readonly place: () => GitPlace | null) {}

  /**
   * Reads whatever a revision names. Null when it is missing or damaged. `sink` sees all of it,
   * whatever the limit, so a large object can be read without being held.
   */
  read(name: string, limit = Infinity, sink?: ByteSink): Promise<GitObject | null> {
    if (/[\n\r\0]/.test(name) || !this.start()) return Promise.resolve(null);
    if (this.requests.length === 0) this.keepProcessAlive(true);
    if (this.unsent === "") queueMicrotask(() => this.send());
    this.unsent += `${name}\n`;
    return new Promise((resolve, reject) =>
      this.requests.push({ name, limit, sink, resolve, reject }),
    );
  }

  /** The object id that a revision names, or null. */
  async resolve(name: string): Promise<string | null> {
    return (await this.read(name, 0))?.oid ?? null;
  }

  /** Starts git ahead of the first read. False when there is no repository to read. */
  start(): boolean {
    if (this.child) return true;
    const place = this.place();
    if (!place) return false;
    const child = (this.child = startGit(place, ["cat-file", "--batch"]));
    child.stdout.on("data", (chunk: Buffer) => this.receive(child, chunk));
    child.stderr.resume();
    child.on("error", (error) => this.child === child && this.fail(cannotStartGit(error)));
    child.on("close", () => this.child === child && this.restart());
    this.keepProcessAlive(false);
    return true;
  }

  private send(): void {
    this.child?.stdin.write(this.unsent);
    this.unsent = "";
  }

  private receive(from: ChildProcessWithoutNullStreams, chunk: Buffer): void {
    for (let at = 0; at < chunk.length && this.child === from;) {
      at = this.body ? this.receiveBody(this.body, chunk, at) : this.receiveHeader(chunk, at);
    }
  }

  private receiveHeader(chunk: Buffer, at: number): number {
    const end = chunk.indexOf(10, at);
    this.header += chunk.toString("latin1", at, end < 0 ? chunk.length : end);
    if (end < 0) return chunk.length;
    const [, oid, type, digits] = /^([0-9a-f]{40,64}) (\w+) (\d+)$/.exec(this.header) ?? [];
    this.header = "";
    if (oid === undefined || type === undefined) {
      this.answer(null);
    } else {
      const size = Number(digits);
      const content = Buffer.allocUnsafe(
        size > (this.requests[this.answered]?.limit ?? 0) ? 0 : size,
      );
      this.body = { object: { oid, type, size, content }, remaining: size + 1 };
    }
    return end + 1;
  }

  private receiveBody(body: Body, chunk: Buffer, at: number): number {
    const { content, size } = body.object;
    const end = Math.min(chunk.length, at + body.remaining);
    if (content.length > 0) chunk.copy(content, size + 1 - body.remaining, at, end);
    const sink = this.requests[this.answered]?.sink;
    sink?.(chunk.subarray(at, Math.min(end, at + body.remaining - 1)));
    body.remaining -= end - at;
    if (body.remaining === 0) {
      this.body = undefined;
      this.answer(body.object);
    }
    return end;
  }

  private answer(object: GitObject | null): void {
    this.requests[this.answered++]?.resolve(object);
    if (++this.served === MAX_SERVED) return this.askAgain(this.close());
    // A caller who always has a read under way must not hold all the objects that it has had.
    if (this.answered * 2 >= this.requests.length) {
      this.requests = this.requests.slice(this.answered);
      this.answered = 0;
    }
    if (this.requests.length === 0) this.keepProcessAlive(false);
  }

  private keepProcessAlive(busy: boolean): void {
    const { child } = this;
    if (!child) return;
    for (const handle of [child, ...(child.stdio.slice(0, 3) as Socket[])]) {
      if (busy) handle.ref();
      else handle.unref();
    }
    if (busy) return;
    this.idleTimer ??= setTimeout(
      () => this.requests.length === 0 && this.close(),
      IDLE_MS,
    ).unref();
    this.idleTimer.refresh();
  }

  /** Ends the git process and returns the requests it left unanswered. A later read starts another. */
  private close(): Request[] {
    const unanswered = this.requests.slice(this.answered);
    this.child?.stdin.end();
    this.child = this.body = undefined;
    this.header = this.unsent = "";
    this.requests = [];
    this.answered = this.served = 0;
    return unanswered;
  }

  /** Git dies on a corrupt object. That one reads as missing, and the rest are asked again. */
  private restart(): void {
    if (this.child?.signalCode) return this.fail(new Error("git was killed while it read objects"));
    const [fatal, ...rest] = this.close();
    fatal?.resolve(null);
    this.askAgain(rest);
  }

  private askAgain(requests: Request[]): void {
    for (const request of requests) {
      this.read(request.name, request.limit, request.sink).then(
        (object) => request.resolve(object),
        (error: Error) => request.reject(error),
      );
    }
  }

  private fail(error: Error): void {
    for (const request of this.close()) request.reject(error);
  }
}
