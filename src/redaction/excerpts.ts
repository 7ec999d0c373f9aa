import type { Span } from "./spans.js";

// What a text loses or gains on its way into a title, a list item or a keyword.
const SIGNIFICANT = /[^\s`*\\…_-]/g;

interface Essence {
  /** The significant characters, in lower case. */
  letters: string;
  /** Where each of them is in the text. */
  places: number[];
}

function essenceOf(text: string): Essence {
  const essence: Essence = { letters: "", places: [] };
  for (const { index, 0: letter } of text.matchAll(SIGNIFICANT)) {
    essence.letters += letter.toLowerCase().charAt(0);
    essence.places.push(index);
  }
  return essence;
}

/** Given the spans of a whole text, finds what a text that was cut from it holds of them. */
export function excerptRule(whole: string, spans: readonly Span[]): (excerpt: string) => Span[] {
  const source = essenceOf(whole);
  const owners = new Array<Span | undefined>(whole.length);
  for (const span of spans.toReversed()) owners.fill(span, span.start, span.end);
  return (excerpt) => {
    const { letters, places } = essenceOf(excerpt);
    const found: Span[] = [];
    let at = letters === "" ? -1 : source.letters.indexOf(letters);
    for (; at >= 0; at = source.letters.indexOf(letters, at + letters.length)) {
      // An excerpt starts where a word does. Inside a long key, any short word turns up by chance.
      const first = source.places[at] ?? 0;
      if (first > 0 && /^[A-Za-z\d]{2}$/.test(whole.slice(first - 1, first + 1))) continue;
      const pieces = new Map<Span, Span>();
      for (const [offset, place] of places.entries()) {
        const owner = owners[source.places[at + offset] ?? 0];
        if (!owner) continue;
        pieces.set(owner, { ...owner, start: pieces.get(owner)?.start ?? place, end: place + 1 });
      }
      found.push(...pieces.values());
    }
    return found;
  };
}
