import type { Origin } from "../data.js";
import { button, html } from "./dom.js";
import { isMerge, type Model, type Point } from "./model.js";
import { fullDay } from "./words.js";

// The small parts that several regions of the page share.

export type Select = (point: Point) => void;

/** The authors past these share a grey. */
const COLOURS = 8;
/** A short first page keeps what follows the list within reach. */
const [FIRST_PAGE, PAGE] = [8, 50];

export const colourOf = (author: number): string => `colour-${Math.min(author, COLOURS)}`;

/** The shape says what a point is, and the colour who saved it. */
export function markOf(model: Model, point: Point): HTMLElement {
  if (isMerge(point)) return mark("merge");
  const decides = model.statedBy(point.id, "decision").length > 0;
  return mark(`${decides ? "decision" : (point.kind ?? "save")} ${colourOf(point.author)}`);
}

export const mark = (classes: string): HTMLElement =>
  html("span", { class: `mark ${classes}`, "aria-hidden": "true" });

export const branchTag = (model: Model, lane: number): HTMLElement =>
  html("span", { class: "branch" }, model.laneName(lane));

/** Who, where and when. It leads to the checkpoint, unless that is too old to be on the page. */
export function originLine(model: Model, origin: Origin, select: Select): HTMLElement {
  const { id, author, lane, time } = origin;
  const words = `${model.authorName(author)} · ${model.laneName(lane)} · ${fullDay(time)}`;
  const point = model.point(id);
  return point
    ? button({ class: "origin" }, () => select(point), words)
    : html("span", { class: "origin" }, words);
}

/** A list that shows a page of its values at a time, since there may be thousands. */
export function pagedList<T>(values: readonly T[], rowOf: (value: T) => Node): HTMLElement {
  const list = html("ul");
  const more = button({ class: "more" }, () => extend()?.focus());
  const extend = (): HTMLElement | undefined => {
    const from = list.childElementCount;
    const rows = values
      .slice(from, from === 0 ? FIRST_PAGE : from + PAGE)
      .map((value) => html("li", { tabindex: -1 }, rowOf(value)));
    list.append(...rows);
    const left = values.length - list.childElementCount;
    more.textContent = `Show more (${left.toLocaleString()} left)`;
    more.hidden = left === 0;
    return rows[0];
  };
  extend();
  return html("div", { class: "paged" }, list, more);
}
