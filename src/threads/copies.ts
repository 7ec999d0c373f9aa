import { readCommit, type Commit } from "../git/commits.js";
import { readDiffs } from "../git/diffs.js";
import { patchIds } from "../git/patch-ids.js";
import type { Repository } from "../git/repository.js";
import { readCache, writeCache } from "../stores/cache.js";
import { sha256 } from "../support/hash.js";
import { chunksOf } from "../support/lists.js";
import { memoised } from "../support/memoised.js";
import { SECONDS_IN } from "../support/time.js";
import { SKEW_MS, type History, type HistoryCommit } from "./history.js";

const MAX_CACHED = 30_000;
/** Fewer diffs than this are quicker to make again than to keep. */
const MIN_CACHED = 16;
const MAX_BRANCH_LENGTH = 250;
const MIN_DISTINCTIVE_SUBJECT = 10;
const MAX_INFERRED = 10;
const MAX_REVIEW_MS = SECONDS_IN.month * 1000;
const PULL_REQUEST = / \([#!]\d+\)$/;

/** How many diffs one command may make. The cache lets the next go on from there. */
const MAX_DIFFS = { inHook: 400, otherwise: 20_000 };

interface Change {
  commit: Pick<Commit, "oid" | "authored" | "subject">;
  base: string | undefined;
  /** True for a whole branch against its base. */
  isRange?: boolean;
  /** True for the ids of the files that it changes, in place of its patch ids. */
  asFiles?: boolean;
}

/** Finds work that a squash, a rebase or a cherry-pick has put in a history under another hash. */
export class Copies {
  /** True when a limit kept some commits from being compared. */
  incomplete = false;

  private made = 0;
  private waiting: Change[] = [];
  private batch: Promise<void> | undefined;

  constructor(
    private readonly repo: Repository,
    private readonly history: History,
  ) {}

  /** Finds a squash of a branch up to a commit, or the last of a copy of each of its commits. */
  readonly copyOfBranch = memoised(async (oid: string): Promise<HistoryCommit | undefined> => {
    const commit = await readCommit(this.repo, oid);
    if (!commit) return undefined;
    const since = Math.min(commit.authored, commit.committed) * 1000;
    const later = this.history.since(since - SKEW_MS);
    if (later.length === 0) return undefined;
    const named = later.findLast((other) =>
      squashes(other, oid, commit.subject, commit.emails[0] ?? ""),
    );
    if (named) return named;
    const base = await this.baseOf(commit);
    const ids = base && (await this.idsOf({ commit, base: base.oid, isRange: true }));
    const squash = ids && (await this.withPatch(ids, since, base));
    if (squash) return squash;
    // One commit that was picked from a branch does not bring what came before it.
    const [copy, parent = ""] = [await this.copyOfCommit(oid), commit.parents[0]];
    return copy && ((await this.history.get(parent)) ?? (await this.copyOfBranch(parent))) && copy;
  });

  /** The commit that makes the same change as one of this clone's. */
  readonly copyOfCommit = memoised(async (oid: string): Promise<HistoryCommit | undefined> => {
    const commit = await readCommit(this.repo, oid);
    if (commit?.parents.length !== 1) return undefined;
    const { subject, emails, authored, committed, parents } = commit;
    const since = Math.min(authored, committed) * 1000;
    const isCopy = (other: HistoryCommit): boolean =>
      other.mentions.includes(`(cherry picked from commit ${oid})`) ||
      // A rebase keeps the author's date, even where it had to resolve a conflict.
      (other.authored === authored * 1000 &&
        other.email === emails[0] &&
        other.subject === subject &&
        isDistinctive(subject));
    const named = this.history.since(since - SKEW_MS).findLast(isCopy);
    if (named) return named;
    const ids = await this.idsOf({ commit, base: parents[0] });
    return this.withPatch(ids, since, await this.baseOf(commit));
  });

  /** Finds a commit that this clone lacks, in a later one that names it or repeats its subject. */
  withSubject(
    oid: string,
    subject: string,
    email: string,
    since: number,
  ): HistoryCommit | undefined {
    const isCopy = (other: HistoryCommit): boolean =>
      squashes(other, oid, subject, email) ||
      (other.email === email &&
        other.subject.startsWith(subject) &&
        other.subject.replace(PULL_REQUEST, "") === subject &&
        isDistinctive(subject));
    return this.history.since(since - SKEW_MS).findLast(isCopy);
  }

  /** Finds uncommitted work in its author's first forge merge that changes all of its files. */
  async withFiles(
    paths: readonly string[],
    email: string,
    since: number,
  ): Promise<HistoryCommit | undefined> {
    const isForgeMerge = (commit: HistoryCommit): boolean =>
      commit.parents.length === 1 &&
      commit.committed < since + MAX_REVIEW_MS &&
      isCredited(commit, email) &&
      (PULL_REQUEST.test(commit.subject) ||
        commit.mentions.some((line) => /^(?:\* |commit )/.test(line)));
    const merges = this.history
      .since(since - 999)
      .filter(isForgeMerge)
      .slice(-MAX_INFERRED)
      .reverse();
    const changed = await Promise.all(
      merges.map((each) => this.idsOf({ ...changeOf(each), asFiles: true })),
    );
    return merges.find((_, at) => paths.every((path) => changed[at]?.includes(fileId(path))));
  }

  /** The first commit since a time that has one of these patch ids. Ancestors of `base` are skipped. */
  async withPatch(
    ids: readonly string[],
    since: number,
    base?: HistoryCommit,
  ): Promise<HistoryCommit | undefined> {
    if (ids.length === 0) return undefined;
    const later = this.history.since(since - SKEW_MS).filter(({ parents }) => parents.length === 1);
    for (const batch of chunksOf(later.reverse(), 128)) {
      const found = await Promise.all(batch.map((each) => this.idsOfCommit(each)));
      const copies = batch.filter((_, at) => found[at]?.some((id) => ids.includes(id)));
      const copy = copies.find((each) => !base || !this.history.precedes(each, base));
      if (copy) return copy;
    }
    return undefined;
  }

  /** Keeps the diffs' ids for the next command, if there were enough to matter. */
  save(): void {
    if (this.made < MIN_CACHED) return;
    const lines = Array.from(this.cache(), ([name, ids]) => `${name}=${ids};`);
    writeCache(this.repo, "patchIds", lines.slice(-MAX_CACHED).join("\n"));
    this.made = 0;
  }

  /** The latest commit that a branch shares with the history, which is what a forge diffs from. */
  private async baseOf(tip: Commit): Promise<HistoryCommit | undefined> {
    const shared: HistoryCommit[] = [];
    const seen = new Set(tip.parents);
    for (const oid of seen) {
      if (seen.size > MAX_BRANCH_LENGTH) return undefined;
      const held = await this.history.get(oid);
      if (held) shared.push(held);
      else for (const parent of (await readCommit(this.repo, oid))?.parents ?? []) seen.add(parent);
    }
    return this.history.latestOf(shared);
  }

  private readonly idsOfCommit = memoised((commit: HistoryCommit): Promise<string[]> =>
    this.idsOf(changeOf(commit)),
  );

  private readonly cache = memoised((): Map<string, string> => {
    const lines = readCache(this.repo, "patchIds").matchAll(/^(\S+)=(.*);$/gm);
    return new Map(Array.from(lines, ([, name = "", ids = ""]) => [name, ids]));
  });

  /** Changes that are asked for together share a git process. */
  private async idsOf(change: Change): Promise<string[]> {
    const cache = this.cache();
    if (!cache.has(nameOf(change))) {
      this.waiting.push(change);
      await (this.batch ??= new Promise((resolve) => setImmediate(resolve)).then(() =>
        this.diff(),
      ));
    }
    return cache.get(nameOf(change))?.match(/\w+/g) ?? [];
  }

  private async diff(): Promise<void> {
    const room = Math.max(0, MAX_DIFFS[this.repo.inHook ? "inHook" : "otherwise"] - this.made);
    const changes = this.waiting.slice(0, room);
    this.incomplete ||= changes.length < this.waiting.length;
    [this.waiting, this.batch] = [[], undefined];
    this.made += changes.length;
    const diffs = await readDiffs(
      this.repo,
      changes.map(({ commit, base }) => ({ commit: commit.oid, base })),
    );
    for (const [at, change] of changes.entries()) {
      const diff = diffs[at];
      if (!diff || diff.failure) continue;
      const ids = change.asFiles
        ? diff.files.map(({ path }) => fileId(path))
        : patchIds(diff, change.isRange ? undefined : change.commit);
      this.cache().set(nameOf(change), ids.join());
    }
  }
}

const changeOf = ({ oid, parents, authored, subject }: HistoryCommit): Change => ({
  commit: { oid, authored: authored / 1000, subject },
  base: parents[0],
});

const nameOf = ({ commit, base = "", isRange, asFiles }: Change): string =>
  commit.oid.slice(0, 20) + (isRange ? base.slice(0, 20) : asFiles ? "files" : "");

const fileId = (path: string): string => sha256(path).slice(0, 8);

const isDistinctive = (subject: string): boolean => subject.length >= MIN_DISTINCTIVE_SUBJECT;

const isCredited = ({ email: author, mentions }: HistoryCommit, email: string): boolean =>
  author === email || mentions.some((line) => line.toLowerCase().includes(`<${email}>`));

/**
 * Git's squash lists the hashes of its commits. A forge's lists their subjects, and may hide the
 * author's address.
 */
function squashes(commit: HistoryCommit, oid: string, subject: string, email: string): boolean {
  const { mentions } = commit;
  if (mentions.length === 0) return false;
  if (mentions.includes(`commit ${oid}`)) return true;
  return (
    isDistinctive(subject) &&
    mentions.includes(`* ${subject}`) &&
    (isCredited(commit, email) || commit.email.includes("noreply"))
  );
}
