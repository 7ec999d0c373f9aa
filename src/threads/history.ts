import { statSync } from "node:fs";
import { join } from "node:path";
import { readCommit } from "../git/commits.js";
import { logCommits, type LoggedCommit } from "../git/log.js";
import type { Repository } from "../git/repository.js";
import { isAncestor } from "../git/revisions.js";
import { readCache, writeCache } from "../stores/cache.js";
import { bisect } from "../support/lists.js";
import { memoised } from "../support/memoised.js";

/** The parts of a commit that show which work it holds. Its times are in milliseconds. */
export interface HistoryCommit extends Omit<LoggedCommit, "body" | "isDropped"> {
  /** The lines of its message that a squash or a cherry-pick writes about other commits. */
  mentions: string[];
}

const MAX_COMMITS = 20_000;
/** Listing fewer commits than this is quicker than keeping them. */
const MIN_CACHED = 300;
const RECENT_LINES = 500;

const MENTION =
  /^(?:[*-] .{1,200}|commit [0-9a-f]{40,64}|\(cherry picked from commit \w+\)|co-authored-by: .{1,200})$/gim;

/** The commits that a tip holds. Only those that are asked for are parsed. */
export class History {
  private readonly byId = new Map<string, HistoryCommit>();
  /** By line. */
  private readonly parsed = new Map<number, HistoryCommit>();
  private readonly firstParentLines = new Map<string, Set<string>>();
  /** How many lines `find` has been through. */
  private searched = 0;

  private constructor(
    private readonly repo: Repository,
    readonly tip: string,
    /** A line for each commit, newest first, which starts with its time and its hash. */
    private readonly lines: string[],
  ) {}

  static async read(repo: Repository, tip: string): Promise<History> {
    // Deepening a shallow clone adds commits without moving any tip.
    const depth =
      statSync(join(repo.layout.commonDir, "shallow"), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const [header = "", ...known] = readCache(repo, "history").split("\n");
    const [base = "", knownDepth] = header.split(" ");
    const isUsable =
      /^[0-9a-f]{40,64}$/.test(base) && knownDepth === String(depth) && known.pop() === "end";
    const changes = !isUsable
      ? undefined
      : base === tip
        ? []
        : await logCommits(repo, { tip, base, max: MAX_COMMITS });
    const isIncremental = changes !== undefined && changes.length < MAX_COMMITS;
    const listed = isIncremental
      ? changes
      : ((await logCommits(repo, { tip, max: MAX_COMMITS })) ?? []);
    const gone = new Set(listed.flatMap(({ isDropped, oid }) => (isDropped ? oid : [])));
    const kept = !isIncremental
      ? []
      : gone.size > 0
        ? known.filter((line) => !gone.has(oidOf(line)))
        : known;
    const added = listed.flatMap((commit) => (commit.isDropped ? [] : lineOf(commit)));
    // Times are padded, so the text sorts as they do.
    const lines =
      added.length > 0 ? [...added, ...kept].sort().reverse().slice(0, MAX_COMMITS) : kept;
    if (listed.length >= MIN_CACHED)
      writeCache(repo, "history", [`${tip} ${depth}`, ...lines, "end"].join("\n"));
    return new History(repo, tip, lines);
  }

  /** The commits made at or after a time, and before `end`, newest first. */
  since(time: number, end = Infinity): HistoryCommit[] {
    const commits: HistoryCommit[] = [];
    for (let at = this.countSince(end), stop = this.countSince(time); at < stop; at++)
      commits.push(this.commitAt(at));
    return commits;
  }

  /** Undefined when the tip does not hold it. */
  async get(name: string): Promise<HistoryCommit | undefined> {
    const known = this.byId.get(name);
    if (known) return known;
    const at = this.recentLines().get(name);
    if (at !== undefined) return this.commitAt(at);
    const commit = await readCommit(this.repo, name);
    if (!commit) return undefined;
    const { oid, parents, subject } = commit;
    const [email = ""] = commit.emails;
    const [committed, authored] = [commit.committed * 1000, commit.authored * 1000];
    const listed = this.since(committed, committed + 1).find((each) => each.oid === oid);
    if (listed) return listed;
    const isPastTheEnd = this.countSince(committed) === MAX_COMMITS;
    if (isPastTheEnd && (await isAncestor(this.repo, oid, this.tip))) {
      this.byId.set(oid, { oid, parents, committed, authored, email, subject, mentions: [] });
    }
    return this.byId.get(oid);
  }

  /** Whether `older` is `newer` or an ancestor of it. */
  precedes(older: HistoryCommit, newer: HistoryCommit): boolean {
    const seen = new Set([newer.oid]);
    for (const oid of seen) {
      if (oid === older.oid) return true;
      const commit = this.find(oid);
      // Git itself trusts dates this far, and without them every "no" would walk the whole history.
      if (commit && commit.committed >= older.committed - SKEW_MS)
        for (const parent of commit.parents) seen.add(parent);
    }
    return false;
  }

  /** The first of some commits that is no ancestor of another. */
  latestOf(commits: readonly HistoryCommit[]): HistoryCommit | undefined {
    return commits.find((each) =>
      commits.every((other) => other === each || !this.precedes(each, other)),
    );
  }

  /** Whether a commit is on the line of first parents that leads to another. */
  isOnLine(commit: HistoryCommit, top: string): boolean {
    const line = this.firstParentLines.get(top) ?? new Set([top]);
    this.firstParentLines.set(top, line);
    for (let last = this.find([...line].at(-1) ?? top); last && !line.has(commit.oid);) {
      const [parent] = last.parents;
      if (!parent || last.committed < commit.committed - SKEW_MS) break;
      line.add(parent);
      last = this.find(parent);
    }
    return line.has(commit.oid);
  }

  private find(oid: string): HistoryCommit | undefined {
    while (!this.byId.has(oid) && this.searched < this.lines.length) this.commitAt(this.searched++);
    return this.byId.get(oid);
  }

  /** Where the newest commits are, by hash. For any other, git gives the time to look at. */
  private readonly recentLines = memoised(
    () => new Map(this.lines.slice(0, RECENT_LINES).map((line, at) => [oidOf(line), at])),
  );

  /** How many commits were made at or after a time. */
  private countSince(time: number): number {
    const { lines } = this;
    return bisect(0, lines.length, (at) => parseInt(lines[at] ?? "", 10) * 1000 >= time);
  }

  private commitAt(at: number): HistoryCommit {
    const known = this.parsed.get(at);
    if (known) return known;
    const commit = parseLine(this.lines[at] ?? "");
    this.byId.set(commit.oid, commit);
    this.parsed.set(at, commit);
    return commit;
  }
}

/** How far apart the clocks of two machines that commit may be. */
export const SKEW_MS = 3_600_000;

function oidOf(line: string): string {
  const start = line.indexOf("\x1f") + 1;
  return line.slice(start, line.indexOf("\x1f", start));
}

function parseLine(line: string): HistoryCommit {
  const [committed, oid = "", hashes, authored, email = "", subject = "", ...mentions] =
    line.split("\x1f");
  const times = { committed: Number(committed) * 1000, authored: Number(authored) * 1000 };
  return { oid, parents: hashes ? hashes.split(" ") : [], ...times, email, subject, mentions };
}

function lineOf(commit: LoggedCommit): string {
  return [
    String(commit.committed).padStart(11, "0"),
    commit.oid,
    commit.parents.join(" "),
    commit.authored,
    commit.email.toLowerCase(),
    commit.subject.slice(0, 200),
    ...(commit.body.match(MENTION) ?? []).slice(0, 100),
  ].join("\x1f");
}
