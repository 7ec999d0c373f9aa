import { readCache, writeCache } from "../git/cache.js";
import { readCommit, type Commit } from "../git/commits.js";
import { readDiffs } from "../git/diffs.js";
import { patchIds } from "../git/patch-ids.js";
import type { Repository } from "../git/repository.js";
import { chunksOf } from "../support/lists.js";
import { memoised } from "../support/memoised.js";
import { SKEW_MS, type History, type Listed } from "./history.js";

const CACHE = "patch-ids";
const MAX_CACHED = 30_000;
/** Fewer diffs than this are quicker to make again than to keep. */
const MIN_CACHED = 16;
const MAX_BRANCH_LENGTH = 250;
const MIN_TELLING_SUBJECT = 10;

/** How many diffs one command may make. The cache lets the next go on from there. */
const MAX_DIFFS = { inHook: 400, otherwise: 20_000 };

interface Change {
  commit: Pick<Commit, "oid" | "authored" | "subject">;
  base: string | undefined;
  /** True for a whole branch against its base. */
  isRange?: boolean;
}

/** Finds work that a squash, a rebase or a cherry-pick has put in a history under another hash. */
export class Copies {
  /** True when a limit kept some commits from being compared. */
  incomplete = false;
  private cache: Map<string, string> | undefined;
  private made = 0;
  private waiting: Change[] = [];
  private batch: Promise<void> | undefined;

  constructor(
    private readonly repo: Repository,
    private readonly history: History,
  ) {}

  /** Whether the history holds a copy of a commit of this clone's, or of the branch that ends in it. */
  readonly holdsCopyOf = memoised(async (oid: string): Promise<boolean> => {
    const commit = await readCommit(this.repo, oid);
    if (!commit) return false;
    const since = Math.min(commit.authored, commit.committed) * 1000;
    const later = this.history.since(since - SKEW_MS);
    const email = commit.emails[0] ?? "";
    const isCopy = (other: Listed): boolean =>
      other.mentions.some((line) => line.includes(commit.oid)) ||
      // A rebase keeps the author's date, even where it had to resolve a conflict.
      (other.authored === commit.authored * 1000 &&
        other.email === email &&
        other.subject === commit.subject &&
        isTelling(commit.subject)) ||
      listsSubject(other, commit.subject, email);
    if (later.length === 0 || later.some(isCopy)) return later.length > 0;
    const base = await this.baseOf(commit);
    const changes = [
      ...(commit.parents.length === 1 ? [{ commit, base: commit.parents[0] }] : []),
      ...(base ? [{ commit, base: base.oid, isRange: true }] : []),
    ];
    const ids = await Promise.all(changes.map((change) => this.idsOf(change)));
    return this.holdsPatch(ids.flat(), since, base);
  });

  /** For a commit that this clone lacks: whether a later one names it, or has or lists its subject. */
  holdsSubject(oid: string, subject: string, email: string, since: number): boolean {
    const isCopy = (other: Listed): boolean =>
      other.mentions.some((line) => line.includes(oid)) ||
      (other.email === email &&
        other.subject.replace(/ \(#\d+\)$/, "") === subject &&
        isTelling(subject)) ||
      listsSubject(other, subject, email);
    return this.history.since(since - SKEW_MS).some(isCopy);
  }

  /** Whether a commit since a time makes one of these changes. What `base` holds is no copy. */
  async holdsPatch(ids: readonly string[], since: number, base?: Listed): Promise<boolean> {
    if (ids.length === 0) return false;
    const later = this.history.since(since - SKEW_MS).filter(({ parents }) => parents.length === 1);
    for (const batch of chunksOf(later.reverse(), 128)) {
      const found = await Promise.all(batch.map((each) => this.idsOfListed(each)));
      const copies = batch.filter((_, at) => found[at]?.some((id) => ids.includes(id)));
      if (copies.some((copy) => !base || !this.history.precedes(copy, base))) return true;
    }
    return false;
  }

  /** Keeps the diffs' ids for the next command, if there were enough to matter. */
  save(): void {
    if (this.made < MIN_CACHED || !this.cache) return;
    const lines = Array.from(this.cache, ([name, ids]) => `${name}=${ids};`);
    writeCache(this.repo, CACHE, lines.slice(-MAX_CACHED).join("\n"));
    this.made = 0;
  }

  /** The latest commit that a branch shares with the history, which is what a forge diffs from. */
  private async baseOf(tip: Commit): Promise<Listed | undefined> {
    const shared: Listed[] = [];
    const seen = new Set(tip.parents);
    for (const oid of seen) {
      if (seen.size > MAX_BRANCH_LENGTH) return undefined;
      const held = await this.history.get(oid);
      if (held) shared.push(held);
      else for (const parent of (await readCommit(this.repo, oid))?.parents ?? []) seen.add(parent);
    }
    return shared.find((each) =>
      shared.every((other) => other === each || !this.history.precedes(each, other)),
    );
  }

  private readonly idsOfListed = memoised(
    ({ oid, parents, authored, subject }: Listed): Promise<string[]> =>
      this.idsOf({ commit: { oid, authored: authored / 1000, subject }, base: parents[0] }),
  );

  /** Changes that are asked for together share a git process. */
  private async idsOf(change: Change): Promise<string[]> {
    const cache = (this.cache ??= new Map(
      Array.from(
        readCache(this.repo, CACHE).matchAll(/^(\S+)=(.*);$/gm),
        ([, name = "", ids = ""]) => [name, ids],
      ),
    ));
    if (!cache.has(nameOf(change))) {
      this.waiting.push(change);
      await (this.batch ??= new Promise((resolve) => setImmediate(resolve)).then(() =>
        this.diff(cache),
      ));
    }
    return cache.get(nameOf(change))?.match(/\w+/g) ?? [];
  }

  private async diff(cache: Map<string, string>): Promise<void> {
    const room = Math.max(0, MAX_DIFFS[this.repo.hurried ? "inHook" : "otherwise"] - this.made);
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
      if (diff && !diff.failure)
        cache.set(
          nameOf(change),
          patchIds(diff, change.isRange ? undefined : change.commit).join(),
        );
    }
  }
}

const nameOf = ({ commit, base = "", isRange }: Change): string =>
  commit.oid.slice(0, 20) + (isRange ? base.slice(0, 20) : "");

const isTelling = (subject: string): boolean => subject.length >= MIN_TELLING_SUBJECT;

/** A forge's squash lists the subjects of its commits, and credits their authors. */
function listsSubject(
  { email: author, mentions }: Listed,
  subject: string,
  email: string,
): boolean {
  if (mentions.length === 0 || !isTelling(subject) || !mentions.includes(`* ${subject}`))
    return false;
  return (
    author === email ||
    author.includes("noreply") ||
    mentions.some((line) => line.toLowerCase().includes(`<${email}>`))
  );
}
