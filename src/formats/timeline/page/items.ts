import type { Item } from "../data.js";
import { html } from "./dom.js";
import { originLine, pagedList, type Select } from "./marks.js";
import type { Model } from "./model.js";

export const RETIRED_AS: Record<Item["kind"], string> = {
  decision: "Superseded",
  question: "Resolved",
  lesson: "Retired",
  context: "Retired",
};

const MAX_CHAIN = 5;
const MAX_LINKED = 5;

export const textOf = ({ text, standing }: Item): HTMLElement =>
  html(standing === "retired" ? "s" : "span", { class: "text" }, text);

/** What became of an item that someone retired, here or on another branch. */
export function fateOf(model: Model, item: Item, select: Select): HTMLElement | undefined {
  const { kind, standing, retiredBy } = item;
  if (!retiredBy) return standing === "retired" ? note(RETIRED_AS[kind]) : undefined;
  const successors = kind === "decision" ? model.statedBy(retiredBy.id, kind) : [];
  const where = standing === "retired" ? "" : ` only on ${model.laneName(retiredBy.lane)}`;
  return note(
    successors.length > 0 ? `Replaced${where} by` : `${RETIRED_AS[kind]}${where}`,
    ...successors.slice(0, MAX_LINKED).map(textOf),
    originLine(model, retiredBy, select),
  );
}

function note(label: string, ...children: Node[]): HTMLElement {
  return html("div", { class: "note" }, html("span", { class: "caption" }, label), ...children);
}

/** The decisions that one's checkpoint replaced, then those that they replaced, and so on. */
function predecessorsOf(model: Model, { id }: Item, select: Select): Node[] {
  const notes: Node[] = [];
  const ids = new Set([id]);
  for (const by of ids) {
    for (const old of model.retiredBy(by, "decision").slice(0, MAX_LINKED)) {
      if (notes.length === MAX_CHAIN) return notes;
      const label = by === id ? "Replaces" : "Which replaced";
      notes.push(
        note(label, html("s", { class: "text" }, old.text), originLine(model, old, select)),
      );
      ids.add(old.id);
    }
  }
  return notes;
}

/** The decisions and open questions among some items, in groups that the reader can fold. */
export class Decisions {
  readonly element = html("div", { class: "decisions" });
  private readonly opened = new Map<string, boolean>();

  constructor(
    private readonly model: Model,
    private readonly select: Select,
  ) {}

  show(items: readonly Item[]): void {
    // A decision that was stated again is listed once, under its latest checkpoint.
    const having = (kind: Item["kind"], standing: Item["standing"]): Item[] => {
      const found = items.filter((item) => item.kind === kind && item.standing === standing);
      const latest = new Map(found.toReversed().map((item) => [item.text, item]));
      return found.filter((item) => latest.get(item.text) === item);
    };
    const inForce = having("decision", "in force");
    const pinnedFirst = inForce.toSorted((a, b) => Number(!a.pinned) - Number(!b.pinned));
    const questions = [...having("question", "in force"), ...having("question", "elsewhere")];
    const groups = [
      this.groupOf(`In force on ${this.model.data.here}`, pinnedFirst, true),
      this.groupOf("Only on other branches", having("decision", "elsewhere"), inForce.length === 0),
      this.groupOf("Open questions", questions, true),
      this.groupOf("Superseded", having("decision", "retired"), false),
    ].filter((group) => group !== undefined);
    this.element.replaceChildren(...groups);
    if (groups.length === 0)
      this.element.append(html("p", { class: "empty" }, "No decisions to show."));
  }

  private groupOf(title: string, items: Item[], startsOpen: boolean): HTMLElement | undefined {
    if (items.length === 0) return undefined;
    const count = html("span", { class: "count" }, items.length.toLocaleString());
    const summary = html("summary", {}, html("span", {}, title), count);
    const group = html(
      "details",
      {},
      summary,
      pagedList(items, (item) => this.cardOf(item)),
    );
    group.open = this.opened.get(title) ?? startsOpen;
    summary.addEventListener("click", () => this.opened.set(title, !group.open));
    return group;
  }

  private cardOf(item: Item): HTMLElement {
    const { model, select } = this;
    const isCurrent = item.kind === "decision" && item.standing !== "retired";
    return html(
      "div",
      { class: "item" },
      item.pinned && html("span", { class: "badge" }, "Pinned"),
      textOf(item),
      originLine(model, item, select),
      fateOf(model, item, select),
      ...(isCurrent ? predecessorsOf(model, item, select) : []),
    );
  }
}
