import { truncate } from "../../support/text.js";
import { SPACER } from "../../threads/conversations/from-document.js";

const SWEEPING_SUBJECT = /\b(?:everything|the\s+rest|all\s+(?:work|tasks?|changes?|items?))\b/i;
const COMPLETION = /\b(?:done|complete|pushed)\b/i;
/** How far after a sweeping subject a word of completion still counts. */
const REACH = 80;

const DOUBTFUL: [RegExp, string][] = [
  [
    new RegExp(`${SWEEPING_SUBJECT.source}.{0,${REACH}}?${COMPLETION.source}`, "iu"),
    "a completion claim has no bounded subject",
  ],
  [/\b(?:fully (?:done|complete)|faithful by construction)\b/i, "a claim is absolute"],
  [/\bmemory index\b|memory:\/\//i, "it points at an agent's private memory"],
];

/** What the format warns of in a document's words. */
export function doubtfulWording(text: string): string[] {
  const collapsed = text.replace(/\s+/g, " ");
  return DOUBTFUL.flatMap(([pattern, fault]) => {
    const found = pattern.exec(collapsed);
    return found ? `${fault}: '${truncate(found[0], 110)}'` : [];
  });
}

/**
 * The warning reaches across lines, so an item that says "everything" would trip it on the next
 * item's `[done]`. A comment after such a line keeps the two apart.
 */
export function spacedOut(text: string): string {
  const cuts = [0];
  let lineEnd = -1;
  for (const { index, 0: subject } of text.matchAll(new RegExp(SWEEPING_SUBJECT, "gi"))) {
    if (index + subject.length <= lineEnd) continue;
    lineEnd = text.indexOf("\n", index + subject.length);
    if (lineEnd < 0) break;
    const following = text.slice(lineEnd, lineEnd + 10 * REACH).replace(/\s+/g, " ");
    if (COMPLETION.test(following.slice(0, 3 * REACH))) cuts.push(lineEnd);
  }
  return cuts.map((from, at) => text.slice(from, cuts[at + 1])).join(SPACER);
}
