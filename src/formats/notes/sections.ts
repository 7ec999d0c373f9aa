import { headings, type Heading } from "../../markdown/outline.js";
import { oneLine } from "../../support/text.js";
import { plainSpaces } from "./note.js";

export interface Section extends Heading {
  /** What stands between it and the next heading of any depth. */
  body: string;
}

export function sectionsIn(written: string): Section[] {
  const text = plainSpaces(written);
  const all = [...headings(text)];
  return all.map((each, at) => ({ ...each, body: text.slice(each.end, all[at + 1]?.start) }));
}

/** A heading without its number, emoji, emphasis or letter case. */
export function plainHeading({ text }: Heading): string {
  return oneLine(text.slice(0, 200))
    .toLowerCase()
    .replace(/^\P{L}+|[*_:]/gu, "");
}
