import { existsSync } from "node:fs";
import { join } from "node:path";
import { allPatchIds } from "../entry/fields/link.js";
import type { Entry, Link } from "../entry/schema.js";
import { isAncestor, readCommit } from "../git/commits.js";
import { key } from "../log/keys.js";
import type { Log } from "../log/log.js";
import type { Stored } from "../log/replay.js";
import { collect } from "../support/lists.js";
import { memoised } from "../support/memoised.js";
import type { Cut, Tip } from "../worktree/branch-moves.js";
import { Branches, tipOf } from "./branches.js";
import type { Clock } from "./clock.js";
import { Copies } from "./copies.js";
import { Found } from "./found.js";
import { History, SKEW_MS, type Listed } from "./history.js";

/** A branch, or a detached HEAD, and its commit. */
export interface Place {
  branch: string | null;
  /** Null before the first commit, and for a branch that this clone lacks. */
  tip: string | null;
  /** The conversation being resumed, whose checkpoints reach wherever they were saved. */
  conversation?: string;
}

/** A moment on a branch: where a checkpoint was saved, or where it passed to another branch. */
interface Position {
  branch: string;
  head: Tip | undefined;
  time: number;
  entry: Entry;
}

const MAX_DEPTH = 4;
const MAX_TIPS = 4;
const MERGE =
  /^Merge (?:remote-tracking )?branch '([^']+)'(?: of \S+)?|^Merge pull request #\d+ (?:in \S+ )?from (\S+)|^Merged in (\S+)/;

/** Tells which checkpoints reach one place. */
export class Reach {
  private readonly branches: Branches;
  private readonly found: Found;
  private hasMissed = false;
  private copies: Copies | undefined;

  constructor(
    private readonly log: Log,
    private readonly clock: Clock,
    readonly place: Place,
  ) {
    this.branches = new Branches(log);
    this.found = new Found(log.repo);
  }

  /** Why some merged work may have gone unseen, with the remedy. */
  get doubt(): string | undefined {
    if (this.hasMissed && existsSync(join(this.log.repo.layout.commonDir, "shallow"))) {
      return "this clone is shallow, so items of branches that were merged earlier may be missing; run 'git fetch --unshallow'";
    }
    return this.copies?.incomplete
      ? "not every squashed branch was looked for; run 'git checkpoint decisions'"
      : undefined;
  }

  readonly has = memoised(async (entry: Entry): Promise<boolean> => {
    const branch = entry.git?.branch;
    if (entry.pinned || !branch || branch === this.place.branch) return true;
    if (entry.conversations?.some(({ id }) => id === this.place.conversation)) return true;
    const passes = await this.passes(
      { branch, head: tipOf(entry), time: await this.clock.instantOf(entry), entry },
      0,
    );
    this.hasMissed ||= !passes;
    return passes;
  });

  /** Keeps what took long to work out. */
  finish(): void {
    this.copies?.save();
    this.found.save();
  }

  /** The commit at which the place leaves the main line. Undefined on the main line itself. */
  readonly forkPoint = memoised(async (): Promise<Listed | undefined> => {
    if (this.isTrunk(this.place.branch) || !this.place.tip) return undefined;
    const history = await this.history();
    const bases = (await Promise.all(this.branches.trunks.map(this.sharedWith))).flat();
    return bases.find((base) =>
      bases.every((other) => other === base || !history.precedes(base, other)),
    );
  });

  private async passes(position: Position, depth: number): Promise<boolean> {
    const { branch, time, entry } = position;
    if (branch === this.place.branch) return true;
    if ((await this.lineage()).some((cut) => cut.from === branch && time <= cut.time)) return true;
    if (this.place.tip && (await this.isMerged(position))) return true;
    if (depth === MAX_DEPTH) return false;
    // A branch that was cut from this one took the checkpoint along, and may have been merged.
    for (const { branch: child, commit, time: cutAt, isGuess } of await this.branches.cutFrom(
      branch,
      time,
    )) {
      if (isGuess && entry.git?.changes.length === 0) continue;
      const head = { oid: commit, own: false };
      if (child && (await this.passes({ branch: child, head, time: cutAt, entry }, depth + 1)))
        return true;
    }
    return false;
  }

  /** The cuts that lead from the main line to the place. Each passes on only what came before it. */
  private readonly lineage = memoised(async (): Promise<Cut[]> => {
    const cuts: Cut[] = [];
    let [branch, limit] = [this.place.branch, Infinity];
    while (cuts.length < 2 * MAX_DEPTH) {
      const known = await this.branches.cutsOf(branch);
      const isPlace = cuts.length === 0;
      const begun =
        known.find(({ from }) => from === undefined) ??
        (known.length === 0 && isPlace ? await this.guessCut() : undefined);
      const fromTrunk = begun ? this.branches.trunks.map((from) => ({ ...begun, from })) : [];
      cuts.push(
        ...[...known.filter(({ from }) => from), ...fromTrunk].map((cut) => ({
          ...cut,
          time: Math.min(cut.time, limit),
        })),
      );
      const [parent] = known;
      if (!parent?.from || this.isTrunk(parent.from) || parent.from === this.place.branch) break;
      [branch, limit] = [parent.from, Math.min(limit, parent.time)];
    }
    return cuts;
  });

  /** With no record of the cut, it is put at the first sign of the branch: a commit or a checkpoint. */
  private async guessCut(): Promise<Cut | undefined> {
    const { branch, tip } = this.place;
    if (this.isTrunk(branch)) return undefined;
    const base = await this.forkPoint();
    const { first } = branch === null ? {} : await this.branches.entriesOf(branch);
    const signs = first ? [await this.clock.instantOf(first)] : [];
    if (!tip || !base) return { branch, commit: "", time: Math.min(...signs) };
    const history = await this.history();
    const own = history
      .since(base.committed)
      .filter((each) => history.isOnLine(each, tip) && !history.precedes(each, base));
    return {
      branch,
      commit: base.oid,
      time: Math.min(...signs, ...own.map(({ authored }) => authored + 999)),
    };
  }

  private async isMerged(position: Position): Promise<boolean> {
    const { branch, head, entry } = position;
    const history = await this.history();
    const saved = head && (await history.get(head.oid));
    if (this.isTrunk(branch)) {
      if (saved && (await this.isNews(position, saved))) return true;
      return !!(await this.firstLater(position, saved, await this.sharedWith(branch)));
    }
    const isHeadOwn = head?.own && !(saved && this.wasMergedBefore(position, saved, history));
    if (saved && isHeadOwn && (await this.isNews(position, saved))) return true;
    for (const oid of this.found.commitsOf(entry.id)) {
      const held = await history.get(oid);
      if (held && (await this.isNews(position, held))) return true;
    }
    const commit = await this.findMerge(
      head?.own && !isHeadOwn ? { ...position, head: { ...head, own: false } } : position,
      saved,
    );
    if (commit) this.found.add(entry.id, commit.oid);
    return commit !== undefined;
  }

  /** Work that was uncommitted after its branch was merged is in none of that merge. */
  private wasMergedBefore({ entry, time }: Position, head: Listed, history: History): boolean {
    if (!entry.git?.changes.length || entry.kind === "commit") return false;
    const merge = history
      .since(head.committed)
      .findLast(({ parents }) => parents.indexOf(head.oid) > 0);
    return !!merge && merge.committed + 999 < time;
  }

  /** The commit of the history that holds the work which the position's branch had then, or did next. */
  private async findMerge(
    position: Position,
    saved: Listed | undefined,
  ): Promise<Listed | undefined> {
    const history = await this.history();
    const named = await this.firstLater(position, saved, await this.mergesOf(position, saved));
    if (named) return named;
    const tips = await this.ownTipsSince(position, saved);
    for (const { oid } of tips) {
      const held = await history.get(oid);
      const commit = held
        ? (await this.isNews(position, held)) && held
        : await this.copyOf(position, oid);
      if (commit) return commit;
    }
    return (await this.linkedCommit(position, tips)) ?? this.inferredCommit(position, tips);
  }

  /** Where nothing at all is known of a branch's commits, its uncommitted files are the only sign. */
  private async inferredCommit(
    { branch, entry, time }: Position,
    tips: Tip[],
  ): Promise<Listed | undefined> {
    const paths = entry.git?.changes.map(({ path }) => path) ?? [];
    if (tips.length > 0 || paths.length === 0 || (await this.branches.isKnown(branch)))
      return undefined;
    return (await this.findCopies()).withFiles(paths, entry.author.email.toLowerCase(), time);
  }

  /** A commit that the place began with says nothing of what its parent branch saved afterwards. */
  private async isNews({ branch }: Position, commit: Listed): Promise<boolean> {
    const history = await this.history();
    for (const cut of await this.lineage()) {
      const start = cut.from === branch && cut.commit ? await history.get(cut.commit) : undefined;
      if (start && history.precedes(commit, start)) return false;
    }
    return true;
  }

  /** Of some tips of the position's branch, which the history holds, one that came after it. */
  private async firstLater(
    position: Position,
    saved: Listed | undefined,
    tips: Listed[],
  ): Promise<Listed | undefined> {
    for (const tip of tips) {
      if (position.head?.own === false && tip === saved) continue;
      if ((await this.isLater(position, saved, tip.oid)) && (await this.isNews(position, tip)))
        return tip;
    }
    return undefined;
  }

  private async isLater(
    { head, time }: Position,
    saved: Listed | undefined,
    oid: string,
  ): Promise<boolean> {
    if (head && oid.startsWith(head.oid)) return true;
    const { repo } = this.log;
    const history = await this.history();
    const held = await history.get(oid);
    if (saved && held && history.precedes(saved, held)) return true;
    if (saved && held && history.precedes(held, saved)) return false;
    const [commit, start] = await Promise.all([
      readCommit(repo, oid),
      head && readCommit(repo, head.oid),
    ]);
    // Of a commit that this clone lacks, only the checkpoints that were saved at it tell the time.
    if (!commit) return false;
    const second = Math.floor(time / 1000);
    if (commit.committed !== second) return commit.committed > second;
    return !!start && !(await isAncestor(repo, oid, start.oid));
  }

  /** The tips of a branch that merge commits name. They outlive its ref and its reflog. */
  private async mergesOf({ branch, time }: Position, saved: Listed | undefined): Promise<Listed[]> {
    const history = await this.history();
    const tips = history
      .since(saved?.committed ?? time - SKEW_MS)
      .flatMap(({ parents, subject }) => {
        if (parents.length < 2 || !subject.includes(branch)) return [];
        const name = MERGE.exec(subject)?.slice(1).find(Boolean) ?? "";
        const isNamed =
          name === branch ||
          (!subject.startsWith("Merge branch") && name.slice(name.indexOf("/") + 1) === branch);
        return isNamed ? parents.slice(1) : [];
      });
    return (await Promise.all(tips.map((oid) => history.get(oid)))).flatMap((tip) => tip ?? []);
  }

  /** The branch's own commits that it stood at, at the position or after it. */
  private async ownTipsSince(position: Position, saved: Listed | undefined): Promise<Tip[]> {
    const { branch, head, time } = position;
    const [known, { latest }] = await Promise.all([
      this.branches.tipsOf(branch),
      this.branches.entriesOf(branch),
    ]);
    const savedLater = latest
      .filter((entry) => this.clock.timeOf(entry) > time)
      .map(({ git }) => git?.head);
    const here = head && {
      oid: head.oid,
      own: head.own ?? known.find(({ oid }) => oid === head.oid)?.own,
    };
    const found: Tip[] = here && (await this.isOwn(position, here)) ? [here] : [];
    for (const tip of known.slice(0, 10 * MAX_TIPS)) {
      if (found.length === MAX_TIPS) break;
      if (tip.oid === head?.oid || tip.own === false) continue;
      const isLater =
        (await this.isLater(position, saved, tip.oid)) ||
        (savedLater.includes(tip.oid) && !(await readCommit(this.log.repo, tip.oid)));
      if (isLater && (await this.isOwn(position, tip))) found.push(tip);
    }
    return found;
  }

  /** Where no reflog or checkpoint says whether a commit is a branch's own, the signs decide. */
  private async isOwn({ branch, entry }: Position, { oid, own }: Tip): Promise<boolean> {
    if (own !== undefined) return own;
    const history = await this.history();
    const held = await history.get(oid);
    if (!held) return true;
    if (held.email !== entry.author.email.toLowerCase() && oid === entry.git?.head) return false;
    const { first } = await this.branches.entriesOf(branch);
    const earlier = await this.log.list({
      keys: [key.commit(held.oid)],
      until: new Date(this.clock.timeOf(entry)),
      limit: 8,
    });
    if (
      earlier.some(({ git }) => git?.branch !== branch) &&
      !earlier.some((each) => each.git?.branch === branch && tipOf(each)?.own)
    )
      return false;
    const line = (await this.forkPoint())?.oid ?? history.tip;
    if (!history.isOnLine(held, line)) return true;
    // On the main line it is where the branch began, unless the branch was fast-forwarded into it.
    if (held.email !== entry.author.email.toLowerCase()) return false;
    const madeSince =
      !!first && first.git?.head !== held.oid && held.committed + 999 >= this.clock.timeOf(first);
    return (
      madeSince ||
      (await this.branches.refsOf(branch)).some((ref) => ref.isRemote && ref.oid === held.oid)
    );
  }

  private async copyOf(
    { branch, entry, head }: Position,
    oid: string,
  ): Promise<Listed | undefined> {
    const copies = await this.findCopies();
    if (await readCommit(this.log.repo, oid)) {
      return (
        (await copies.copyOfBranch(oid)) ??
        (oid === head?.oid ? copies.copyOfCommit(oid) : undefined)
      );
    }
    const { latest } = await this.branches.entriesOf(branch);
    const witness = [entry, ...latest].find(({ git }) => git?.head === oid);
    return (
      witness &&
      copies.withSubject(
        oid,
        witness.git?.subject ?? "",
        witness.author.email.toLowerCase(),
        this.clock.timeOf(witness),
      )
    );
  }

  /** The hooks' links speak for commits that were rewritten, or that this clone never had. */
  private async linkedCommit({ entry, head }: Position, tips: Tip[]): Promise<Listed | undefined> {
    const { log } = this;
    const history = await this.history();
    const unheld = (
      await Promise.all(tips.map(async ({ oid }) => ((await history.get(oid)) ? [] : [oid])))
    ).flat();
    const anyOf = [
      key.target(entry.id),
      key.holds(entry.id),
      ...unheld.flatMap((oid) => [key.commit(oid), key.holds(oid)]),
    ];
    const links = (await collect(
      log.records.find({ keys: [key.kind("link")], anyOf }),
    )) as Stored<Link>[];
    for (const { record, origin } of links.slice(0, 4 * MAX_TIPS)) {
      const { commit, entries, authored = 0, combined = [], replaces = [] } = record;
      const isDirect =
        [commit, ...replaces].some(
          (oid) => oid === head?.oid || (unheld.includes(oid) && combined.length === 0),
        ) || entries.includes(entry.id);
      const isTrusted = !origin || origin.authorKey === (entry.sharedBy?.authorKey ?? log.ownKey);
      const names = (oid: string): boolean => unheld.includes(oid);
      // Nobody else can say which commit holds an author's checkpoint, only which holds their commit.
      if (!isTrusted && ![commit, ...combined.flatMap(({ commits = [] }) => commits)].some(names))
        continue;
      const ids = allPatchIds(isDirect ? record : { combined });
      const found =
        (await history.get(commit)) ??
        (await (await this.findCopies()).withPatch(ids, authored * 1000));
      if (found) return found;
    }
    return undefined;
  }

  /** The latest commits of a branch, here and on each remote, that the place holds too. */
  private readonly sharedWith = memoised(async (branch: string): Promise<Listed[]> => {
    const history = await this.history();
    const found = (await this.branches.refsOf(branch)).map(async ({ oid }) => {
      const held = await history.get(oid);
      const base = held
        ? ""
        : await this.log.repo.git(["merge-base", oid, history.tip]).catch(() => "");
      return held ?? (base ? await history.get(base) : undefined);
    });
    return (await Promise.all(found)).flatMap((commit) => commit ?? []);
  });

  private readonly history = memoised((): Promise<History> =>
    History.read(this.log.repo, this.place.tip ?? ""),
  );

  private async findCopies(): Promise<Copies> {
    const history = await this.history();
    return (this.copies ??= new Copies(this.log.repo, history));
  }

  private isTrunk(branch: string | null): boolean {
    return branch !== null && this.branches.trunks.includes(branch);
  }
}
