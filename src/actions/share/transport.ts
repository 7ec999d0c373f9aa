import type { Repository } from "../../git/repository.js";
import { fetchObjects, listRemoteRefs, pushRef, TransferFailed } from "../../git/transport.js";
import type { Connection } from "../../git/transport.js";
import { PULLED_REFS, SHARED_REFS } from "../../log/refs.js";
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

/** Reads and writes the authors' shared refs on one remote. No local ref moves. */
export class Transport {
  constructor(
    private readonly repo: Repository,
    readonly remote: Remote,
    /** On the clock of `performance.now`. With one, git never prompts. */
    private readonly deadline = Infinity,
  ) {}

  /** The tip of each author's shared ref, by author key. */
  async list(): Promise<Map<string, string>> {
    const { repo } = this;
    const refs = await this.connect("reach", (to) => listRemoteRefs(repo, to, SHARED_REFS));
    const tips = new Map<string, string>();
    for (const [ref, oid] of refs) {
      const authorKey = ref.slice(SHARED_REFS.length);
      if (isAuthorKey(authorKey)) tips.set(authorKey, oid);
      else repo.reporter.warn(`skipped '${truncate(ref, 100)}': it is not named by an author key`);
    }
    return tips;
  }

  /** Brings in the objects of some authors' refs. */
  fetch(authorKeys: readonly string[]): Promise<void> {
    const refs = authorKeys.map((key) => SHARED_REFS + key);
    // Otherwise git would tell the remote the hashes of the private log.
    const known = `${PULLED_REFS}${this.remote.name}/`;
    return this.connect("fetch from", (to) => fetchObjects(this.repo, to, refs, known));
  }

  /** Moves an author's ref, provided that it is still at `from`. */
  push(authorKey: string, from: string | null, to: string): Promise<void> {
    const move = { ref: SHARED_REFS + authorKey, from, to };
    return this.connect("push to", (connection) => pushRef(this.repo, connection, move));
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
      const [cause, hint, outcome] = explain(error, connection);
      const message = `cannot ${action} '${this.remote.label}': ${withoutCredentials(cause)}`;
      throw new RemoteError(message, hint, outcome);
    }
  }
}

function explain(
  { kind, message }: TransferFailed,
  { stallMs, unattended }: Connection,
): [cause: string, hint: string, outcome: RemoteError["outcome"]] {
  if (kind === "other") return [message, "check the remote and try again", "broken"];
  if (kind === "login") return [message, "check your credentials and your access to it", "final"];
  if (kind === "rejected") {
    return [message, `check that the remote lets you write under ${SHARED_REFS}`, "rejected"];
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
