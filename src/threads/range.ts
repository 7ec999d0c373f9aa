import type { Entry } from "../entry/schema.js";
import { readCommit } from "../git/commits.js";
import { logRange, type LoggedCommit } from "../git/log.js";
import { key } from "../log/keys.js";
import type { Log, Query } from "../log/log.js";
import { UserError } from "../support/errors.js";
import { unique } from "../support/lists.js";
import { memoised } from "../support/memoised.js";
import { tipOf } from "./branches.js";
import { InForce } from "./in-force.js";
import type { End, Ends } from "./range-ends.js";
import { scopeOf, type Scope } from "./range-scope.js";

const BATCH = 64;

/** The checkpoints of a revision range: those that reach one end and not the other. */
export class Range {
  private readonly oids: Set<string>;
  /** The commits outside the range that it builds on. */
  private readonly bases: string[];
  private readonly at = memoised((end: End) => new InForce(this.log, end));

  private constructor(
    private readonly log: Log,
    readonly ends: Ends,
    /** Newest first. It is empty for a range with one end. */
    readonly commits: readonly LoggedCommit[],
    /** The other half of a symmetric range. */
    private readonly reverse?: Range,
  ) {
    this.oids = new Set(commits.map(({ oid }) => oid));
    const parents = unique(commits.flatMap((commit) => commit.parents));
    this.bases = parents.filter((oid) => !this.oids.has(oid));
  }

  static async open(log: Log, ends: Ends): Promise<Range> {
    const { from, to, isSymmetric } = ends;
    const [commits, reverse] = await Promise.all([
      from && to.tip ? logRange(log.repo, { from: to.tip, not: from.tip ? [from.tip] : [] }) : [],
      from && isSymmetric ? Range.open(log, { from: to, to: from }) : undefined,
    ]);
    if (commits) return new Range(log, ends, commits, reverse);
    throw new UserError(`cannot read the history of '${to.name}'`, { hint: "run 'git fsck'" });
  }

  /** What is in force at the range's newer end. */
  get inForce(): InForce {
    return this.at(this.ends.to);
  }

  /** Says why some merged work may not have been found, with the remedy. */
  get doubt(): string | undefined {
    return this.inForce.reach.doubt;
  }

  /** The entries in the range that a query finds, newest first. */
  async *entries({ limit = Infinity, ...query }: Query = {}): AsyncGenerator<Entry> {
    let left = limit;
    if (left === 0) return;
    try {
      for await (const batch of this.candidates(query)) {
        const verdicts = await Promise.all(batch.map((entry) => this.has(entry)));
        for (const entry of batch.filter((_, at) => verdicts[at])) {
          yield entry;
          if (--left === 0) return;
        }
      }
    } finally {
      const { from, to } = this.ends;
      for (const end of from ? [from, to] : [to]) this.at(end).reach.finish();
    }
  }

  async has(entry: Entry): Promise<boolean> {
    return (await this.isOnlyAtNewerEnd(entry)) || !!(await this.reverse?.has(entry));
  }

  private async isOnlyAtNewerEnd(entry: Entry): Promise<boolean> {
    const { from, to } = this.ends;
    const branch = entry.git?.branch;
    const head = tipOf(entry);
    const isAtOwnCommit = !!head && this.oids.has(head.oid);
    if (!branch) {
      // A detached HEAD has only its commit to go by.
      if (from || !head || !to.tip) return isAtOwnCommit;
      return !!(await (await this.inForce.reach.ancestry.history()).get(head.oid));
    }
    const reaches =
      branch === to.branch && to.isPast
        ? await this.wasSavedBy(to, entry)
        : await this.inForce.reach.hasWorkOf(entry);
    if (!reaches || !from || isAtOwnCommit) return reaches;
    if (branch === from.branch) {
      return branch === to.branch && !(await this.wasSavedBy(from, entry));
    }
    // None of the branch was merged if it still leaves the base where this entry stood. That
    // spares the usual range any search for squashes.
    if (branch === to.branch && head?.own === false && this.bases.join() === head.oid) return true;
    return !(await this.at(from).reach.hasWorkOf(entry));
  }

  /** Whether an entry of an end's own branch is about that commit or an earlier one. */
  private async wasSavedBy(end: End, entry: Entry): Promise<boolean> {
    const head = entry.git?.head;
    if (!head || !end.tip) return !!end.tip;
    // Work that was under way on top of a commit belongs to a later one.
    if (head === end.tip) return entry.kind === "commit" || entry.git?.changes.length === 0;
    if (this.oids.has(head)) return end === this.ends.to;
    const { reach, clock } = this.at(end);
    if (await (await reach.ancestry.history()).get(head)) return true;
    // Its commit is a later one, or was rewritten. A rebase keeps the author's date.
    const commit = await readCommit(this.log.repo, end.tip);
    return !!commit && clock.timeOf(entry) < commit.authored * 1000;
  }

  /** Batches of the entries that may be in the range, newest first. */
  private async *candidates(query: Query): AsyncGenerator<Entry[]> {
    const { log, commits, bases } = this;
    const { from, to } = this.ends;
    const { branches } = this.inForce.reach.ancestry;
    const scope: Scope =
      from && !this.reverse ? await scopeOf(log, branches, { from, to, commits, bases }) : {};
    const since = Math.max(scope.since ?? -Infinity, query.since?.getTime() ?? -Infinity);
    const { anyOf } = scope;
    // A query has room for one set of alternatives, so the caller's is checked on each entry.
    const wanted: Query = {
      ...query,
      since: Number.isFinite(since) ? new Date(since) : undefined,
      anyOf: query.anyOf ?? anyOf,
      where: (entry) =>
        (anyOf?.includes(key.branch(entry.git?.branch)) ?? true) && (query.where?.(entry) ?? true),
    };
    let batch: Entry[] = [];
    for await (const entry of log.entries(wanted)) {
      if (batch.push(entry) < BATCH) continue;
      yield batch;
      batch = [];
    }
    yield batch;
  }
}
