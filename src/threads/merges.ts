import { allPatchIds } from "../entry/fields/link.js";
import { readCommit } from "../git/commits.js";
import { key } from "../log/keys.js";
import type { Log } from "../log/log.js";
import type { Tip } from "../worktree/branch-moves.js";
import type { Ancestry } from "./ancestry.js";
import { Copies } from "./copies.js";
import { SKEW_MS, type History, type HistoryCommit } from "./history.js";
import { KnownMerges } from "./known-merges.js";
import { findLinks, vouchesFor } from "./links.js";
import { isAtOrAfter, MAX_TIPS, ownTipsSince, type Position } from "./positions.js";

type Search = Promise<HistoryCommit | undefined>;

const MERGE_SUBJECT =
  /^Merge (?:remote-tracking )?branch '([^']+)'(?: of \S+)?|^Merge pull request #\d+ (?:in \S+ )?from (\S+)|^Merged in (\S+)/;

/** The branch that a merge commit's subject names. A forge puts its owner or remote before it. */
export function branchMergedBy(subject: string): string | undefined {
  return MERGE_SUBJECT.exec(subject)?.slice(1).find(Boolean);
}

/** Finds other branches' work in a place's history, whether it was merged, rebased or squashed. */
export class Merges {
  private readonly log: Log;
  private readonly known: KnownMerges;
  private copies: Copies | undefined;

  constructor(private readonly ancestry: Ancestry) {
    this.log = ancestry.log;
    this.known = new KnownMerges(this.log.repo);
  }

  /** True when a limit kept some commits from being compared. */
  get isIncomplete(): boolean {
    return !!this.copies?.incomplete;
  }

  save(): void {
    this.copies?.save();
    this.known.save();
  }

  /** The commit that shows that the history has the work that a branch had at a position, or did next. */
  async evidence(position: Position): Search {
    const { ancestry } = this;
    const { branch, head, entry } = position;
    const history = await ancestry.history();
    const saved = head && (await history.get(head.oid));
    if (ancestry.branches.isTrunk(branch)) {
      if (saved && (await ancestry.gainedSinceCut(branch, saved))) return saved;
      return this.firstLater(position, saved, await ancestry.sharedWith(branch));
    }
    const isHeadOwn = head?.own && !(saved && wasMergedBefore(position, saved, history));
    if (saved && isHeadOwn && (await ancestry.gainedSinceCut(branch, saved))) return saved;
    for (const oid of this.known.commitsOf(entry.id)) {
      const held = await history.get(oid);
      if (held && (await ancestry.gainedSinceCut(branch, held))) return held;
    }
    const commit = await this.find(
      head?.own && !isHeadOwn ? { ...position, head: { ...head, own: false } } : position,
      saved,
    );
    if (commit) this.known.add(entry.id, commit.oid);
    return commit;
  }

  /** Whether the history has a branch up to one of its commits, or a copy of that. */
  async hasCommit(oid: string): Promise<boolean> {
    const history = await this.ancestry.history();
    return !!((await history.get(oid)) ?? (await (await this.openCopies()).copyOfBranch(oid)));
  }

  /** Tries each kind of evidence, surest first. `saved` is the position's commit, if it is here. */
  private async find(position: Position, saved: HistoryCommit | undefined): Search {
    const { ancestry } = this;
    const history = await ancestry.history();
    const since = saved?.committed ?? position.time - SKEW_MS;
    const merged = await tipsMergedByName(history, position.branch, since);
    const named = await this.firstLater(position, saved, merged);
    if (named) return named;
    const tips = await ownTipsSince(ancestry, position);
    for (const { oid } of tips) {
      const held = await history.get(oid);
      const commit = held
        ? (await ancestry.gainedSinceCut(position.branch, held)) && held
        : await this.copyOf(position, oid);
      if (commit) return commit;
    }
    return (await this.linkedCommit(position, tips)) ?? this.inferredCommit(position, tips);
  }

  /** The first of some tips of the position's branch that came after the position. */
  private async firstLater(
    position: Position,
    saved: HistoryCommit | undefined,
    tips: HistoryCommit[],
  ): Search {
    const { ancestry } = this;
    for (const tip of tips) {
      if (position.head?.own === false && tip === saved) continue;
      const isLater = await isAtOrAfter(ancestry, position, tip.oid);
      if (isLater && (await ancestry.gainedSinceCut(position.branch, tip))) return tip;
    }
    return undefined;
  }

  private async copyOf({ branch, entry, head }: Position, oid: string): Search {
    const { branches, clock } = this.ancestry;
    const copies = await this.openCopies();
    if (await readCommit(this.log.repo, oid)) {
      const copy = await copies.copyOfBranch(oid);
      return copy ?? (oid === head?.oid ? copies.copyOfCommit(oid) : undefined);
    }
    // This clone lacks the commit, but a checkpoint that was saved at it recorded its subject.
    const { latest } = await branches.entriesOf(branch);
    const savedAtIt = [entry, ...latest].find(({ git }) => git?.head === oid);
    if (!savedAtIt) return undefined;
    const email = savedAtIt.author.email.toLowerCase();
    return copies.withSubject(oid, savedAtIt.git?.subject ?? "", email, clock.timeOf(savedAtIt));
  }

  /** The hooks' links identify commits that were rewritten, or that this clone never had. */
  private async linkedCommit({ entry, head }: Position, tips: Tip[]): Search {
    const { log } = this;
    const history = await this.ancestry.history();
    const held = await Promise.all(tips.map(({ oid }) => history.get(oid)));
    const missing = tips.filter((_, at) => !held[at]).map(({ oid }) => oid);
    const isMissing = (oid: string): boolean => missing.includes(oid);
    const anyOf = [
      key.target(entry.id),
      key.holds(entry.id),
      ...missing.flatMap((oid) => [key.commit(oid), key.holds(oid)]),
    ];
    for (const link of (await findLinks(log, { anyOf })).slice(0, 4 * MAX_TIPS)) {
      const { commit, entries, authored = 0, combined = [], replaces = [] } = link.record;
      const named = [commit, ...combined.flatMap(({ commits = [] }) => commits)];
      // Anyone may say which commit holds a commit, but only its author may say so of a checkpoint.
      if (!vouchesFor(log, link, entry) && !named.some(isMissing)) continue;
      const isDirect =
        entries.includes(entry.id) ||
        [commit, ...replaces].some(
          (oid) => oid === head?.oid || (isMissing(oid) && combined.length === 0),
        );
      const ids = allPatchIds(isDirect ? link.record : { combined });
      const found =
        (await history.get(commit)) ??
        (await (await this.openCopies()).withPatch(ids, authored * 1000));
      if (found) return found;
    }
    return undefined;
  }

  /** When nothing is known of a branch's commits, its uncommitted files are the only evidence. */
  private async inferredCommit({ branch, entry, time }: Position, tips: Tip[]): Search {
    const paths = entry.git?.changes.map(({ path }) => path) ?? [];
    if (tips.length > 0 || paths.length === 0) return undefined;
    if (await this.ancestry.branches.isKnown(branch)) return undefined;
    return (await this.openCopies()).withFiles(paths, entry.author.email.toLowerCase(), time);
  }

  private async openCopies(): Promise<Copies> {
    const history = await this.ancestry.history();
    return (this.copies ??= new Copies(this.log.repo, history));
  }
}

/** Work that was still uncommitted after its branch was merged is not part of that merge. */
function wasMergedBefore(
  { entry, time }: Position,
  head: HistoryCommit,
  history: History,
): boolean {
  if (!entry.git?.changes.length || entry.kind === "commit") return false;
  const earlier = history.since(head.committed, time - 999);
  return earlier.some(({ parents }) => parents.indexOf(head.oid) > 0);
}

/** The tips of a branch that merge commits name. They outlive its ref and its reflog. */
async function tipsMergedByName(
  history: History,
  branch: string,
  since: number,
): Promise<HistoryCommit[]> {
  const tips = history.since(since).flatMap(({ parents, subject }) => {
    if (parents.length < 2 || !subject.includes(branch)) return [];
    const name = branchMergedBy(subject) ?? "";
    const isNamed =
      name === branch ||
      (!subject.startsWith("Merge branch") && name.slice(name.indexOf("/") + 1) === branch);
    return isNamed ? parents.slice(1) : [];
  });
  return (await Promise.all(tips.map((oid) => history.get(oid)))).flatMap((tip) => tip ?? []);
}
