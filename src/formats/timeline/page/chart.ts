import { html, onKeys, sized, svg } from "./dom.js";
import { CURVE, firstIndex, layOut, type Layout, type Link, type Placed } from "./layout.js";
import type { Track } from "./layout.js";
import { markOf, type Select } from "./marks.js";
import { idOf, isMerge, type Model, type Point } from "./model.js";
import { Overview } from "./overview.js";
import { dayAndTime, shortDay } from "./words.js";

/** How far past the edges of its window the chart is drawn, so that scrolling shows no gap. */
const OVERDRAW = 500;
const AXIS_HEIGHT = 30;

/** The lanes. Only the part near the window is in the document, however long the timeline is. */
export class Chart {
  readonly element: HTMLElement;
  private readonly axis = html("div", { class: "axis", "aria-hidden": "true" });
  private readonly canvas = html("div", { class: "canvas" });
  private readonly window = html(
    "div",
    {
      class: "window",
      role: "listbox",
      tabindex: 0,
      "aria-label": "Checkpoints and merges, on a lane for each branch",
      "aria-orientation": "horizontal",
    },
    this.axis,
    this.canvas,
  );
  private readonly overview = new Overview((time) => this.scrollTo(time));
  private points: readonly Point[] = [];
  private layout: Layout;
  private selected: Point | undefined;
  private drawn = { left: 0, top: 0, width: 0 };

  constructor(
    private readonly model: Model,
    private readonly select: Select,
  ) {
    this.layout = layOut([], [], 0);
    this.element = html("div", { class: "chart" }, this.window, this.overview.element);
    this.window.addEventListener("scroll", () => this.scrolled());
    new ResizeObserver(() => {
      if (this.window.clientWidth !== this.drawn.width) this.show(this.points, this.selected);
    }).observe(this.window);
    const step = (by: number) => (): void => this.goTo(this.indexOfSelected() + by);
    onKeys(this.window, {
      ArrowLeft: step(-1),
      ArrowRight: step(1),
      PageUp: step(-25),
      PageDown: step(25),
      Home: () => this.goTo(0),
      End: () => this.goTo(Infinity),
      ArrowUp: () => this.changeLane(-1),
      ArrowDown: () => this.changeLane(1),
    });
  }

  show(points: readonly Point[], selected: Point | undefined): void {
    const room = this.window.clientWidth;
    if (points !== this.points || room !== this.drawn.width) {
      this.points = points;
      this.layout = layOut(points, this.model.data.lanes, room);
      const { width, height } = this.layout;
      sized(this.axis, { width });
      sized(this.canvas, { width, height });
      this.overview.show(width > room ? points : []);
    }
    this.selected = selected;
    this.reveal(this.layout.placed[this.indexOfSelected()]);
    this.draw();
  }

  private indexOfSelected(): number {
    return this.selected ? this.points.indexOf(this.selected) : -1;
  }

  private goTo(index: number): void {
    const point = this.points[Math.max(0, Math.min(index, this.points.length - 1))];
    if (point) this.select(point);
  }

  /** Goes to the next row up or down, and to the point in it that is nearest in time. */
  private changeLane(direction: 1 | -1): void {
    const from = this.layout.placed[this.indexOfSelected()];
    if (!from) return;
    const rowsAway = ({ track }: Placed): number => (track.y - from.track.y) * direction;
    const [nearest] = this.layout.placed
      .filter((each) => rowsAway(each) > 0)
      .sort((a, b) => rowsAway(a) - rowsAway(b) || Math.abs(a.x - from.x) - Math.abs(b.x - from.x));
    if (nearest) this.select(nearest.point);
  }

  private reveal(placed: Placed | undefined): void {
    if (!placed) return;
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.window;
    const [x, y] = [placed.x - scrollLeft, placed.track.y - scrollTop];
    if (x < 24 || x > clientWidth - 24) this.window.scrollLeft = placed.x - clientWidth / 2;
    if (y < 30 || y > clientHeight - AXIS_HEIGHT - 16)
      this.window.scrollTop = placed.track.y - clientHeight / 2;
  }

  private scrollTo(time: number): void {
    const { placed } = this.layout;
    const nearest = placed[firstIndex(placed, ({ point }) => point.time >= time)] ?? placed.at(-1);
    this.window.scrollLeft = (nearest?.x ?? 0) - this.window.clientWidth / 2;
  }

  private scrolled(): void {
    const { scrollLeft, scrollTop } = this.window;
    const { left, top } = this.drawn;
    const moved = Math.max(Math.abs(scrollLeft - left), Math.abs(scrollTop - top));
    if (moved > OVERDRAW / 2) this.draw();
    else this.markOverview();
  }

  private between(left: number, right: number): Placed[] {
    const { placed } = this.layout;
    const indexAt = (edge: number): number => firstIndex(placed, ({ x }) => x >= edge);
    return placed.slice(indexAt(left), indexAt(right));
  }

  private markOverview(): void {
    const { scrollLeft, clientWidth } = this.window;
    const seen = this.between(scrollLeft, scrollLeft + clientWidth);
    this.overview.mark(seen[0]?.point.time ?? 0, seen.at(-1)?.point.time ?? 0);
  }

  private draw(): void {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.window;
    const { width, height, days, tracks, links } = this.layout;
    this.drawn = { left: scrollLeft, top: scrollTop, width: clientWidth };
    const [left, right] = [scrollLeft - OVERDRAW, scrollLeft + clientWidth + OVERDRAW];
    const isNear = ({ y }: Track): boolean =>
      y > scrollTop - OVERDRAW && y < scrollTop + clientHeight + OVERDRAW;
    const shownDays = days.filter(({ start, end }) => end > left && start < right);
    const spanOf = ({ start, end }: Layout["days"][0], ...children: Node[]): HTMLElement =>
      sized(html("div", { class: "day" }, ...children), { left: start, width: end - start });
    const current = this.layout.placed[this.indexOfSelected()];
    const curves = links
      .filter(({ x }) => x > left && x < right)
      .map((link) => curveOf(link, current));
    const points = this.between(left, right).filter(
      (each) => each !== current && isNear(each.track),
    );
    this.axis.replaceChildren(
      ...shownDays.map((day) => spanOf(day, html("span", {}, shortDay(day.time)))),
    );
    this.canvas.replaceChildren(
      html(
        "div",
        { "aria-hidden": "true" },
        ...shownDays.map((day) => spanOf(day)),
        svg("svg", { width, height }, ...curves),
        ...tracks
          .filter((track) => track.labelEnd > left && track.start < right && isNear(track))
          .map((track) => this.laneOf(track, track === current?.track)),
      ),
      // The selected point stays however far it is scrolled, since the list box refers to it.
      ...[...points, ...(current ? [current] : [])].map((each) => this.optionOf(each)),
    );
    if (current) this.window.setAttribute("aria-activedescendant", `at-${idOf(current.point)}`);
    else this.window.removeAttribute("aria-activedescendant");
    this.markOverview();
  }

  private laneOf({ lane, y, start, end, labelEnd, count }: Track, isCurrent: boolean): HTMLElement {
    const { name = "", isTrunk } = this.model.data.lanes[lane] ?? {};
    const label = html(
      "span",
      { class: "label" },
      html("b", {}, name),
      count > 0 && count.toLocaleString(),
    );
    const classes = ["lane", isTrunk ? "trunk" : "", isCurrent ? "current" : ""].join(" ");
    const lengths = {
      left: start,
      top: y,
      width: Math.max(end, labelEnd) - start,
      "--line": end - start,
    };
    return sized(html("div", { class: classes }, label), lengths);
  }

  private optionOf({ point, x, track }: Placed): HTMLElement {
    const { model } = this;
    const who = isMerge(point)
      ? ""
      : `${model.authorName(point.author)} on ${model.laneName(point.lane)}, `;
    const option = html(
      "div",
      {
        id: `at-${idOf(point)}`,
        role: "option",
        title: `${model.titleOf(point)}\n${who}${dayAndTime(point.time)}`,
        "aria-selected": String(point === this.selected),
      },
      markOf(model, point),
    );
    option.addEventListener("click", () => this.select(point));
    return sized(option, { left: x, top: track.y });
  }
}

function curveOf({ x, from, to, merge }: Link, current: Placed | undefined): SVGElement {
  const [middle, end] = [x + CURVE / 2, x + CURVE];
  const isCurrent = (!!merge && merge === current?.point) || (merge ? from : to) === current?.track;
  const isLinear = merge && isMerge(merge) && merge.isLinear;
  return svg("path", {
    class: [isCurrent ? "current" : "", isLinear ? "linear" : ""].join(" "),
    d: `M${x} ${from.y}C${middle + 6} ${from.y} ${middle - 6} ${to.y} ${end} ${to.y}`,
  });
}
