import type { Checkpoint, Item, Merge, Origin, Timeline } from "../data.js";
import { dayOf, fold } from "./words.js";

/** What can be selected. */
export type Point = Checkpoint | Merge;

export const isMerge = (point: Point): point is Merge => "into" in point;
export const laneOf = (point: Point): number => (isMerge(point) ? point.into : point.lane);
export const idOf = (point: Point): string =>
  isMerge(point) ? `${point.commit}-${point.from}` : point.id;

/** An empty text lets everything through. The days are as `dayOf` spells them. */
export type Filter = Record<"words" | "author" | "lane" | "since" | "until", string>;

export interface View {
  /** Oldest first. */
  points: Point[];
  items: Item[];
}

function grouped<T>(values: readonly T[], keyOf: (value: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const value of values) {
    const group = groups.get(keyOf(value));
    if (group) group.push(value);
    else groups.set(keyOf(value), [value]);
  }
  return groups;
}

/** The timeline, with what it takes to look things up in it. */
export class Model {
  /** Oldest first. */
  readonly points: Point[];
  private readonly byId: Map<string, Point>;
  private readonly stated: Map<string, Item[]>;
  private readonly retired: Map<string, Item[]>;
  private readonly searchable = new Map<Origin, string>();

  constructor(readonly data: Timeline) {
    const { checkpoints, merges, items } = data;
    // A fast-forward has only its last commit's date, which may be before the branch's last save.
    const lastSaved = new Map(checkpoints.map(({ lane, time }) => [lane, time]));
    const orderOf = (point: Point): number => {
      const saved = isMerge(point) && point.isLinear ? (lastSaved.get(point.from) ?? 0) : 0;
      return saved - point.time < 3600 ? Math.max(saved, point.time) : point.time;
    };
    this.points = [...checkpoints, ...merges].sort((a, b) => orderOf(a) - orderOf(b));
    this.byId = new Map(this.points.map((point) => [idOf(point), point]));
    this.stated = grouped(items, ({ id }) => id);
    this.retired = grouped(items, ({ retiredBy }) => retiredBy?.id ?? "");
  }

  point(id: string): Point | undefined {
    return this.byId.get(id);
  }

  statedBy(id: string, kind?: Item["kind"]): Item[] {
    return (this.stated.get(id) ?? []).filter((item) => !kind || item.kind === kind);
  }

  retiredBy(id: string, kind?: Item["kind"]): Item[] {
    return (this.retired.get(id) ?? []).filter((item) => !kind || item.kind === kind);
  }

  laneName(lane: number): string {
    return this.data.lanes[lane]?.name ?? "";
  }

  authorName(author: number): string {
    return this.data.authors[author] ?? "";
  }

  titleOf(point: Point): string {
    if (!isMerge(point)) return point.title;
    return `${this.laneName(point.from)} merged into ${this.laneName(point.into)}`;
  }

  /** A merge is shown with the checkpoints of the branch that it brought. */
  view({ words, author, lane, since, until }: Filter): View {
    const wanted = fold(words).split(/\s+/).filter(Boolean);
    const isInPeriod = ({ time }: { time: number }): boolean =>
      (!since || dayOf(time) >= since) && (!until || dayOf(time) <= until);
    const passes = (each: Checkpoint | Item): boolean =>
      (!author || each.author === Number(author)) &&
      (!lane || each.lane === Number(lane)) &&
      isInPeriod(each) &&
      wanted.every((word) => this.wordsOf(each).includes(word));
    const checkpoints = new Set(this.data.checkpoints.filter(passes));
    const lanes = new Set(Array.from(checkpoints, (checkpoint) => checkpoint.lane));
    return {
      points: this.points.filter((point) =>
        isMerge(point) ? lanes.has(point.from) && isInPeriod(point) : checkpoints.has(point),
      ),
      items: this.data.items.filter(passes),
    };
  }

  private wordsOf(each: Checkpoint | Item): string {
    const known = this.searchable.get(each);
    if (known !== undefined) return known;
    const said =
      "text" in each
        ? [each.text]
        : [
            each.title,
            ...(each.facts ?? []).map(([, value]) => value),
            ...(each.lists ?? []).flatMap(([, texts]) => texts),
            ...this.statedBy(each.id).map(({ text }) => text),
          ];
    const where = [each.id, this.laneName(each.lane), this.authorName(each.author)];
    const words = fold([...said, ...where].join("\n"));
    this.searchable.set(each, words);
    return words;
  }
}
