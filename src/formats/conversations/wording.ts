import { singleSpaced, truncate } from "../../support/text.js";
import { SPACER } from "../../threads/conversations/from-document.js";

const UNBOUNDED_SUBJECT = /\b(?:everything|the\s+rest|all\s+(?:work|tasks?|changes?|items?))\b/i;
const COMPLETION = /\b(?:done|complete|pushed)\b/i;
/** How many characters after such a subject a word of completion still counts. */
const MAX_DISTANCE = 80;

const WORDING_RULES: [RegExp, string][] = [
  [
    new RegExp(`${UNBOUNDED_SUBJECT.source}.{0,${MAX_DISTANCE}}?${COMPLETION.source}`, "iu"),
    "a completion claim has no bounded subject",
  ],
  [/\b(?:fully (?:done|complete)|faithful by construction)\b/i, "a claim is absolute"],
  [/\bmemory index\b|memory:\/\//i, "it points at an agent's private memory"],
];

/** The format's warnings about a document's wording. */
export function wordingWarnings(text: string): string[] {
  const collapsed = singleSpaced(text);
  return WORDING_RULES.flatMap(([pattern, fault]) => {
    const found = pattern.exec(collapsed);
    return found ? `${fault}: '${truncate(found[0], 110)}'` : [];
  });
}

/**
 * The first rule looks across lines, so an item that says "everything" would match with the next
 * item's `[done]`. A comment after such a line keeps the two apart.
 */
export function withSpacers(text: string): string {
  const cuts = [0];
  let lineEnd = -1;
  for (const { index, 0: subject } of text.matchAll(new RegExp(UNBOUNDED_SUBJECT, "gi"))) {
    if (index + subject.length <= lineEnd) continue;
    lineEnd = text.indexOf("\n", index + subject.length);
    if (lineEnd < 0) break;
    const following = text.slice(lineEnd, lineEnd + 10 * MAX_DISTANCE).replace(/\s+/g, " ");
    if (COMPLETION.test(following.slice(0, 3 * MAX_DISTANCE))) cuts.push(lineEnd);
  }
  return cuts.map((from, at) => text.slice(from, cuts[at + 1])).join(SPACER);
}
