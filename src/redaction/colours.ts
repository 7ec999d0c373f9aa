import type { Span } from "./spans.js";

// A terminal's colour and erase codes, raw or as JSON and shells spell them.
const CODE = /(?:\u001b|\\u001[bB]|\\x1[bB]|\\033|\\e)\[[\d;]{0,40}[mK]/g;

/** What `find` sees in a text, also without its colours, which can touch or split a secret. */
export function throughColours(text: string, find: (text: string) => Span[]): Span[] {
  if (text.search(CODE) < 0) return find(text);
  const plain = text.replace(CODE, "");
  const places = new Uint32Array(plain.length);
  let [at, filled] = [0, 0];
  for (const { index, 0: code } of text.matchAll(CODE)) {
    while (at < index) places[filled++] = at++;
    at += code.length;
  }
  while (at < text.length) places[filled++] = at++;
  const hidden = find(plain).map((span) => ({
    ...span,
    start: places[span.start] ?? 0,
    end: (places[span.end - 1] ?? 0) + 1,
  }));
  // A code can also be all that separates a secret from the word before it.
  return [...hidden, ...find(text.replace(CODE, (code) => " ".repeat(code.length)))];
}
