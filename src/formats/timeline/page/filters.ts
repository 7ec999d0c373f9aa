import { button, html } from "./dom.js";
import type { Filter, Model } from "./model.js";

export class Filters {
  readonly element: HTMLElement;
  private readonly fields: Record<keyof Filter, HTMLInputElement | HTMLSelectElement>;
  private readonly clearButton: HTMLElement;

  constructor({ data }: Model, changed: () => void) {
    const lanes = data.lanes.map(({ name }) => name);
    this.fields = {
      words: html("input", { type: "search", placeholder: "Titles, decisions, notes…" }),
      author: choiceOf("Everyone", data.authors),
      lane: choiceOf("All branches", lanes),
      since: html("input", { type: "date" }),
      until: html("input", { type: "date" }),
    };
    const labelled = (label: string, name: keyof Filter): HTMLElement =>
      html(
        "div",
        { class: `field by-${name}` },
        html("label", { for: name }, label),
        this.fields[name],
      );
    for (const [name, field] of Object.entries(this.fields)) field.id = name;
    const clear = (): void => {
      this.clear();
      this.focus();
      changed();
    };
    this.clearButton = button({ class: "plain", hidden: "" }, clear, "Clear");
    this.element = html(
      "div",
      { class: "filters", role: "search" },
      labelled("Words", "words"),
      labelled("Author", "author"),
      labelled("Branch", "lane"),
      labelled("From", "since"),
      labelled("To", "until"),
      this.clearButton,
    );
    this.element.addEventListener("input", () => {
      this.clearButton.hidden = !Object.values(this.value).some(Boolean);
      changed();
    });
  }

  get value(): Filter {
    const pairs = Object.entries(this.fields).map(([name, { value }]) => [name, value]);
    return Object.fromEntries(pairs) as Filter;
  }

  clear(): void {
    for (const field of Object.values(this.fields)) field.value = "";
    this.clearButton.hidden = true;
  }

  focus(): void {
    this.fields.words.focus();
  }
}

/** An option's value is its index among the names. */
function choiceOf(all: string, names: readonly string[]): HTMLSelectElement {
  const options = [...names.entries()]
    .sort(([, a], [, b]) => a.localeCompare(b))
    .map(([value, name]) => html("option", { value }, name));
  return html("select", {}, html("option", { value: "" }, all), ...options);
}
