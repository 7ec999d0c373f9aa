import type { RefMove } from "../../git/refs.js";
import type { Repository } from "../../git/repository.js";
import { fetchObjects, listRemoteRefs, pushRefs, TransferFailed } from "../../git/transport.js";
import type { Connection } from "../../git/transport.js";
import { FILES_REFS, PULLED_REFS, SHARED_REFS } from "../../log/refs.js";
import { UserError } from "../../support/errors.js";
import { plural, truncate } from "../../support/text.js";
import { withoutCredentials, type Remote } from "./remote.js";

export class RemoteError extends UserError {
  constructor(
    message: string,
    hint: string,
    /** `rejected` when the remote answered and said no; `final` when asking again is pointless. */
    readonly outcome: "rejected" | "broken" | "final",
  ) {
    super(message, { hint });
  }
}

/** What a remote holds at one moment. */
export interface Listing {
  /** The tip of each author's shared ref, by author key. */
  tips: Map<string, string>;
  /** Every ref of ours, those of files included. */
  refs: Map<string, string>;
}

/** Reads and writes our refs on one remote. No local ref moves. */
export class Transport {
  constructor(
    private readonly repo: Repository,
    readonly remote: Remote,
    /** On the clock of `performance.now`. With one, git never prompts. */
    private readonly deadline = Infinity,
  ) {}

  /** The same remote, with objects read from and written to a quarantine. */
  through(quarantined: Repository): Transport {
    return new Transport(quarantined, this.remote, this.deadline);
  }

  async list(): Promise<Listing> {
    const { repo } = this;
    const prefixes = [SHARED_REFS, FILES_REFS];
    const refs = await this.connect("reach", (to) => listRemoteRefs(repo, to, prefixes));
    const tips = new Map<string, string>();
    for (const [ref, oid] of refs) {
      if (!ref.startsWith(SHARED_REFS)) continue;
      const authorKey = ref.slice(SHARED_REFS.length);
      if (isAuthorKey(authorKey)) tips.set(authorKey, oid);
      else repo.reporter.warn(`skipped '${truncate(ref, 100)}': it is not named by an author key`);
    }
    return { tips, refs };
  }

  /** Brings in the objects of some refs. */
  fetch(refs: readonly string[]): Promise<void> {
    // Otherwise git would tell the remote the hashes of the private log.
    const known = `${PULLED_REFS}${this.remote.name}/`;
    return this.connect("fetch from", (to) => fetchObjects(this.repo, to, refs, known));
  }

  /** Moves or deletes refs, each provided that it is still at `from`. */
  push(moves: readonly RefMove[]): Promise<void> {
    return this.connect("push to", (connection) => pushRefs(this.repo, connection, moves));
  }

  private async connect<T>(action: string, transfer: (to: Connection) => Promise<T>): Promise<T> {
    const seconds = this.repo.config.number("checkpoint.timeout", 30) || Infinity;
    const connection: Connection = {
      ...this.remote,
      stallMs: Math.max(1, Math.min(seconds * 1000, this.deadline - performance.now(), 2 ** 30)),
      unattended: this.deadline < Infinity,
    };
    try {
      return await transfer(connection);
    } catch (error) {
      if (!(error instanceof TransferFailed)) throw error;
      const [cause, hint, outcome] = explain(this.repo, error, connection);
      const message = `cannot ${action} '${this.remote.label}': ${withoutCredentials(cause)}`;
      throw new RemoteError(message, hint, outcome);
    }
  }
}

function explain(
  { config }: Repository,
  { kind, message }: TransferFailed,
  { stallMs, unattended }: Connection,
): [cause: string, hint: string, outcome: RemoteError["outcome"]] {
  if (kind === "other") return [message, "check the remote and try again", "broken"];
  if (kind === "login") return [message, "check your credentials and your access to it", "final"];
  if (kind === "unsigned") {
    const hint = config.boolean("checkpoint.sign", false)
      ? "checkpoint.sign is on, so check that the remote knows the key in user.signingKey"
      : "it takes only signed commits; run 'git config checkpoint.sign true' and push again";
    return [message, hint, "final"];
  }
  if (kind === "locked") {
    return [
      `'${message}' is held by another push, or was left by one that was killed`,
      "remove that file on the remote if no push is running, then try again",
      "rejected",
    ];
  }
  if (kind === "rejected") {
    return [
      message,
      `check that the remote lets you write under ${SHARED_REFS} and ${FILES_REFS}`,
      "rejected",
    ];
  }
  if (unattended) return ["it did not answer in time", "try again", "final"];
  const silence = plural(stallMs / 1000, "second");
  return [
    `timed out after ${silence} of silence`,
    "try again, or raise checkpoint.timeout",
    "final",
  ];
}

/** Lower case only, since two names that differ in case are one file on some systems. */
export function isAuthorKey(text: string): boolean {
  return /^[a-z\d][a-z\d_-]{0,63}$/.test(text);
}
