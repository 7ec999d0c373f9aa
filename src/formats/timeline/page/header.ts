import type { Timeline } from "../data.js";
import { button, html } from "./dom.js";
import { colourOf, mark } from "./marks.js";
import { counted, fullDay } from "./words.js";

const MAX_NAMED_AUTHORS = 8;

export function headerOf({
  project,
  checkpoints,
  lanes,
  authors,
  notices,
  withPrivate,
}: Timeline): Node[] {
  const times = checkpoints.map(({ time }) => time).filter(Boolean);
  const days = new Set([times[0], times.at(-1)].flatMap((time) => (time ? fullDay(time) : [])));
  const summary = [
    [...days].join(" – "),
    counted(checkpoints.length, "checkpoint"),
    counted(lanes.length, "branch", "branches"),
    counted(authors.length, "author"),
  ];
  const warnings = [...(withPrivate ? ["This page holds private checkpoints."] : []), ...notices];
  return [
    html(
      "header",
      {},
      html("h1", {}, project, html("span", {}, " timeline")),
      html("p", {}, summary.filter(Boolean).join(" · ")),
      themeButton(),
    ),
    html("p", { class: "notice", hidden: warnings.length === 0 && "" }, warnings.join(" ")),
  ];
}

/** The page follows the system until this is pressed. */
function themeButton(): HTMLElement {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { style } = document.documentElement;
  const isDark = (): boolean => (style.colorScheme ? style.colorScheme === "dark" : system.matches);
  const relabel = (): void => void (toggle.textContent = isDark() ? "Light theme" : "Dark theme");
  const toggle = button({ class: "plain" }, () => {
    style.colorScheme = isDark() ? "light" : "dark";
    relabel();
  });
  system.addEventListener("change", relabel);
  relabel();
  return toggle;
}

export function legendOf({ authors, checkpoints, merges, items }: Timeline): HTMLElement {
  const entry = (classes: string, name: string): HTMLElement =>
    html("span", {}, mark(classes), name);
  const has = (kind: string): boolean => checkpoints.some((each) => each.kind === kind);
  const others = authors.length - MAX_NAMED_AUTHORS;
  return html(
    "div",
    { class: "legend" },
    html(
      "p",
      {},
      ...authors.slice(0, MAX_NAMED_AUTHORS).map((name, at) => entry(`save ${colourOf(at)}`, name)),
      others > 0 && entry(`save ${colourOf(MAX_NAMED_AUTHORS)}`, counted(others, "other")),
    ),
    html(
      "p",
      {},
      entry("save", "Checkpoint"),
      items.some(({ kind }) => kind === "decision") && entry("decision", "Decision"),
      has("savepoint") && entry("savepoint", "Savepoint"),
      has("commit") && entry("commit", "Commit"),
      merges.length > 0 && entry("merge", "Merge"),
    ),
  );
}
