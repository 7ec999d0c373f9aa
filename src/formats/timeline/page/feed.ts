import { button, html, onKeys } from "./dom.js";
import { branchTag, markOf, type Select } from "./marks.js";
import { isMerge, laneOf, type Model, type Point } from "./model.js";
import { dayOf, fullDay, timeOfDay } from "./words.js";

const PAGE = 50;
const DAY_HEADING_HEIGHT = 30;

/** The points as a list by day, newest first. It shows the page that holds the selected one. */
export class Feed {
  readonly element = html("div", { class: "feed" });
  private newestFirst: Point[] = [];
  private at = 0;

  constructor(
    private readonly model: Model,
    private readonly select: Select,
    /** Called when a row is pressed, as against reached with a key. */
    private readonly open: Select,
  ) {
    onKeys(this.element, {
      ArrowUp: () => this.goTo(this.at - 1),
      ArrowDown: () => this.goTo(this.at + 1),
    });
  }

  show(points: readonly Point[], selected: Point | undefined): void {
    const { element } = this;
    const hadFocus = element.contains(document.activeElement);
    this.newestFirst = points.toReversed();
    this.at = selected ? this.newestFirst.indexOf(selected) : 0;
    const start = this.at - (this.at % PAGE);
    const rows: Node[] = [];
    let day = "";
    for (const point of this.newestFirst.slice(start, start + PAGE)) {
      if (day !== dayOf(point.time)) rows.push(html("h3", {}, fullDay(point.time)));
      day = dayOf(point.time);
      rows.push(this.rowOf(point, point === selected));
    }
    const turn = (label: string, to: number): Node[] =>
      this.newestFirst[to] ? [button({ class: "more" }, () => this.goTo(to), label)] : [];
    const { scrollTop } = element;
    element.replaceChildren(...turn("Newer", start - 1), ...rows, ...turn("Older", start + PAGE));
    element.scrollTop = scrollTop;
    const row = element.querySelector<HTMLElement>("[aria-current]");
    if (!row) return;
    if (hadFocus) row.focus({ preventScroll: true });
    // `scrollIntoView` would move the whole page too.
    const top = row.offsetTop - element.scrollTop;
    if (top >= DAY_HEADING_HEIGHT && top + row.offsetHeight <= element.clientHeight) return;
    const rowsShown = [...element.querySelectorAll<HTMLElement>(".row")];
    const above = rowsShown[rowsShown.indexOf(row) - 2];
    element.scrollTop = above ? above.offsetTop - DAY_HEADING_HEIGHT : 0;
  }

  private goTo(index: number): void {
    const point = this.newestFirst[index];
    if (point) this.select(point);
  }

  private rowOf(point: Point, isSelected: boolean): HTMLElement {
    const { model } = this;
    const who = isMerge(point) ? point.commit : model.authorName(point.author);
    return button(
      { class: "row", tabindex: isSelected ? 0 : -1, "aria-current": isSelected && "true" },
      () => this.open(point),
      markOf(model, point),
      html("span", { class: "title" }, model.titleOf(point)),
      html(
        "span",
        { class: "about" },
        `${timeOfDay(point.time)} · ${who}`,
        branchTag(model, laneOf(point)),
      ),
    );
  }
}
