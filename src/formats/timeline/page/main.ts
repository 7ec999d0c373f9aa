import type { Timeline } from "../data.js";
import { Chart } from "./chart.js";
import { html } from "./dom.js";
import { Feed } from "./feed.js";
import { Filters } from "./filters.js";
import { headerOf, legendOf } from "./header.js";
import { Decisions } from "./items.js";
import { idOf, isMerge, Model, type Point, type View } from "./model.js";
import { panelOf } from "./panel.js";
import { counted } from "./words.js";

const data = JSON.parse(document.getElementById("data")?.textContent ?? "") as Timeline;
const model = new Model(data);
const filters = new Filters(model, applyFilters);
const chart = new Chart(model, select);
const feed = new Feed(model, select, open);
const decisions = new Decisions(model, open);
const panel = html("div", { class: "panel", tabindex: 0 });
const tally = html("span", { class: "count", role: "status" });
const nothing = html("p", { class: "empty" });

let view: View = { points: [], items: [] };
let selected: Point | undefined;

function applyFilters(): void {
  view = model.view(filters.value);
  const saves = view.points.filter((point) => !isMerge(point));
  const total = data.checkpoints.length;
  tally.textContent =
    saves.length === total
      ? counted(total, "checkpoint")
      : `${saves.length.toLocaleString()} of ${total.toLocaleString()}`;
  nothing.textContent =
    total === 0
      ? "There are no checkpoints to show. Save one with git checkpoint -m, or pull your team's."
      : "No checkpoint matches these filters.";
  [nothing.hidden, chart.element.hidden] = [saves.length > 0, saves.length === 0];
  decisions.show(view.items);
  if (!selected || !view.points.includes(selected)) selected = saves.at(-1);
  showSelected();
}

function showSelected(): void {
  chart.show(view.points, selected);
  feed.show(view.points, selected);
  const hadFocus = panel.contains(document.activeElement);
  const empty = html("p", { class: "empty" }, "Nothing is selected.");
  panel.replaceChildren(...(selected ? panelOf(model, selected, open) : [empty]));
  panel.scrollTop = 0;
  if (hadFocus) panel.focus({ preventScroll: true });
}

/** Selects a point, and clears the filters if they hide it. The address then leads back to it. */
function select(point: Point): void {
  selected = point;
  if (view.points.includes(point)) showSelected();
  else {
    filters.clear();
    applyFilters();
  }
  try {
    history.replaceState(null, "", `#${idOf(point)}`);
  } catch {
    // A sandboxed frame may refuse, and some browsers do when a key is held down.
  }
}

/** On a narrow screen the panel may be far from what was pressed. */
function open(point: Point): void {
  select(point);
  panel.parentElement?.scrollIntoView({ block: "nearest" });
}

function followAddress(): void {
  const point = model.point(location.hash.slice(1));
  if (point) select(point);
}

function card(name: string, title: string, body: Node, ...beside: Node[]): HTMLElement {
  const heading = html(
    "div",
    { class: "heading" },
    html("h2", { id: `${name}-title` }, title),
    ...beside,
  );
  return html(
    "section",
    { class: `card ${name}`, "aria-labelledby": `${name}-title` },
    heading,
    body,
  );
}

const key = (name: string): HTMLElement => html("kbd", {}, name);

document.title = `${data.project} timeline`;
document.body.append(
  ...headerOf(data),
  html(
    "main",
    {},
    filters.element,
    html(
      "section",
      { class: "card lanes", "aria-label": "Branches" },
      chart.element,
      nothing,
      legendOf(data),
    ),
    card("list", "History", feed.element, tally),
    card("selected", "Selected", panel),
    card("standing", "Decisions", decisions.element),
  ),
  html(
    "footer",
    {},
    html(
      "p",
      { class: "keys" },
      key("←"),
      key("→"),
      " earlier and later",
      key("↑"),
      key("↓"),
      " another lane",
      key("/"),
      " search",
    ),
    html("p", {}, "Made by git checkpoint. Long pauses are drawn shorter."),
  ),
);
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  filters.focus();
});
addEventListener("hashchange", followAddress);
applyFilters();
followAddress();
