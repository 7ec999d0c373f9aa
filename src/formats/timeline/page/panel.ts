import type { Checkpoint, Item, Merge } from "../data.js";
import { html } from "./dom.js";
import { fateOf, RETIRED_AS, textOf } from "./items.js";
import { branchTag, markOf, originLine, pagedList, type Select } from "./marks.js";
import { isMerge, laneOf, type Model, type Point } from "./model.js";
import { dayAndTime } from "./words.js";

const HEADINGS: Record<Item["kind"], string> = {
  decision: "Decisions",
  question: "Questions",
  lesson: "Lessons",
  context: "Context",
};
const KINDS = Object.keys(HEADINGS) as Item["kind"][];

/** All that the page knows of one point. */
export function panelOf(model: Model, point: Point, select: Select): Node[] {
  const who = isMerge(point) ? "Merge" : model.authorName(point.author);
  const badges = isMerge(point) ? [] : [point.kind, point.private && "private"];
  return [
    html("h3", { class: "headline" }, model.titleOf(point)),
    html(
      "p",
      { class: "byline" },
      html("span", { class: "who" }, markOf(model, point), who),
      dayAndTime(point.time),
      branchTag(model, laneOf(point)),
      ...badges.map((badge) => badge && html("span", { class: "badge" }, badge)),
    ),
    ...(isMerge(point) ? ofMerge(model, point, select) : ofCheckpoint(model, point, select)),
  ];
}

function factsOf(facts: readonly [string, string][]): HTMLElement {
  return html(
    "dl",
    {},
    ...facts.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]),
  );
}

function section<T>(heading: string, values: readonly T[], rowOf: (value: T) => Node): Node[] {
  return values.length > 0 ? [html("h4", {}, heading), pagedList(values, rowOf)] : [];
}

function ofCheckpoint(model: Model, checkpoint: Checkpoint, select: Select): Node[] {
  const { id, facts = [], lists = [], isCut } = checkpoint;
  const stated = (item: Item): Node => html("div", {}, textOf(item), fateOf(model, item, select));
  const retired = (item: Item): Node =>
    html("div", {}, html("s", { class: "text" }, item.text), originLine(model, item, select));
  const itemsOf = (kind: Item["kind"]): Node[] => [
    ...section(HEADINGS[kind], model.statedBy(id, kind), stated),
    ...section(`${RETIRED_AS[kind]} here`, model.retiredBy(id, kind), retired),
  ];
  const text = (value: string): Node => html("span", { class: "text" }, value);
  return [
    factsOf(facts),
    ...itemsOf("decision"),
    ...lists.flatMap(([heading, texts]) => section(heading, texts, text)),
    ...KINDS.filter((kind) => kind !== "decision").flatMap(itemsOf),
    html(
      "p",
      { class: "command" },
      isCut && "Not all of it fits on this page. ",
      html("code", {}, `git checkpoint show ${id}`),
    ),
  ];
}

function ofMerge(model: Model, merge: Merge, select: Select): Node[] {
  const earlier = model.points.slice(0, model.points.indexOf(merge));
  const isSame = (point: Point): boolean =>
    isMerge(point) && point.from === merge.from && point.into === merge.into;
  const saves = earlier
    .slice(earlier.findLastIndex(isSame) + 1)
    .filter((point): point is Checkpoint => !isMerge(point) && point.lane === merge.from);
  const rowOf = (save: Checkpoint): Node =>
    html("div", {}, html("span", { class: "text" }, save.title), originLine(model, save, select));
  return [
    factsOf([
      ["Commit", `${merge.commit} ${merge.subject}`],
      ["How", merge.isLinear ? "Squash, rebase or fast-forward" : "Merge commit"],
    ]),
    ...section(`Saved on ${model.laneName(merge.from)} before it`, saves.reverse(), rowOf),
  ];
}
