import { html, svg } from "./dom.js";
import type { Point } from "./model.js";
import { fullDay } from "./words.js";

const BARS = 120;

/** Activity over the whole period, on an even scale. It shows where the lanes are, and moves them. */
export class Overview {
  private readonly bars = svg("svg", { viewBox: `0 0 ${BARS} 1`, preserveAspectRatio: "none" });
  private readonly seen = html("div", { class: "seen" });
  private readonly first = html("span");
  private readonly last = html("span");
  private readonly strip = html("div", { class: "strip" }, this.bars, this.seen);
  // The lanes' own keys and scroll bar do all that this does.
  readonly element = html(
    "div",
    { class: "overview", "aria-hidden": "true" },
    this.first,
    this.strip,
    this.last,
  );
  private start = 0;
  private span = 1;

  constructor(scrollTo: (time: number) => void) {
    const follow = ({ clientX, buttons }: PointerEvent): void => {
      const { left, width } = this.strip.getBoundingClientRect();
      if (buttons === 1) scrollTo(this.start + ((clientX - left) / width) * this.span);
    };
    this.strip.addEventListener("pointerdown", (event) => {
      this.strip.setPointerCapture(event.pointerId);
      follow(event);
    });
    this.strip.addEventListener("pointermove", follow);
  }

  show(points: readonly Point[]): void {
    const times = points.map(({ time }) => time).filter(Boolean);
    const [start = 0, end = 0] = [times[0], times.at(-1)];
    this.element.hidden = end <= start;
    [this.start, this.span] = [start, Math.max(1, end - start)];
    [this.first.textContent, this.last.textContent] = [fullDay(start), fullDay(end)];
    const counts = Array<number>(BARS).fill(0);
    for (const time of times) {
      const bar = Math.min(BARS - 1, Math.floor(this.shareOf(time) * BARS));
      counts[bar] = (counts[bar] ?? 0) + 1;
    }
    const most = Math.max(1, ...counts);
    this.bars.replaceChildren(
      ...counts.map((count, x) => {
        const height = count && 0.1 + (0.9 * count) / most;
        return svg("rect", { x, y: 1 - height, width: 0.75, height });
      }),
    );
  }

  /** Marks the period that the lanes show. */
  mark(from: number, to: number): void {
    this.seen.style.left = `${100 * this.shareOf(from)}%`;
    this.seen.style.width = `${100 * (this.shareOf(to) - this.shareOf(from))}%`;
  }

  private shareOf(time: number): number {
    return Math.max(0, Math.min(1, (time - this.start) / this.span));
  }
}
