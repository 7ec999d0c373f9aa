import type { PhrasingContent } from "mdast";
import { code, escapedText, text as textNode } from "../../markdown/nodes.js";
import { escapeControls, oneLine } from "../../support/text.js";

// A forge acts on a description: it notifies people, links and closes issues, and runs commands. It
// finds references in the rendered text, so a backslash does not stop one, but it skips code spans.
// Nothing invisible is added, so that a name or an address can still be copied.

/** What GitHub or GitLab would take for a reference, and what else should not become a link. */
const REFERENCE = new RegExp(
  [
    // A user or a team; an issue, merge request or alert; a label or a milestone.
    /@[\p{L}\p{N}_./-]|#[\p{L}\p{N}]|(?<![\p{L}\p{N}])[~%]["\p{L}\p{N}]/u,
    // A merge request, an epic or a snippet.
    /[!&$]\d/,
    // GH-1, GL-1, and the keys of trackers such as Jira.
    /(?<![a-zA-Z\d])(?:[gG][hHlL]|[A-Z][A-Z\d_]{1,40})-\d/,
    // GitLab's long forms: [issue:1], [[a wiki page]] and *iteration:1.
    /\[\w{1,40}:\S|\[\[|\*iteration:/,
    /:\/\/|[wW]{3}\.|\/(?:issues|pull|merge_requests|work_items|epics)\/\d/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "u",
);

// GitLab looks for these in the source, as both forges do in a squash's message, so there a code
// span is no protection. A backtick between the word and the reference is.
const CLOSING_WORD =
  /(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?):*/;
const CLOSES = new RegExp(CLOSING_WORD.source, "i");
const AFTER_CLOSING_WORD = new RegExp(`(?<=${CLOSING_WORD.source})(?:(?<=:)(?!:)|(?=#))`, "i");

// Other projections keep an author's emphasis and links. Here they are escaped, as is the slash of a
// quick action. An underscore inside a word, and an ampersand that starts no entity, do nothing.
const MARKUP = /([\\`*<[\]|~$]|&(?=[a-z#])|(?<![a-z\d])_|_(?![a-z\d])|^\/)/i;

const CODE_SPAN = /(?<!`)(`+)(?!`)(.*?[^`])\1(?!`)/g;
const PUNCTUATED = /^([("']*)(.*?)([)"',.:;?!]*)$/;

interface Run {
  text: string;
  isCode: boolean;
}

/** Anyone's text as one line that shows those words and does nothing else. */
export function inert(text: string): PhrasingContent[] {
  const runs = joinRuns(runsOf(escapeControls(oneLine(text)).replace(/\s+/g, " ")));
  return runs.flatMap(({ text, isCode }) => (isCode ? inertCode(text) : literal(text)));
}

/** The author's own code spans stay code, and each word with a reference becomes code. */
function runsOf(line: string): Run[] {
  const runs: Run[] = [];
  let done = 0;
  for (const { 0: whole, 2: span = "", index } of line.matchAll(CODE_SPAN)) {
    if (span.trim() === "") continue;
    runs.push(...wordsOf(line.slice(done, index)), { text: span.trim(), isCode: true });
    done = index + whole.length;
  }
  return [...runs, ...wordsOf(line.slice(done))].filter(({ text }) => text !== "");
}

function wordsOf(text: string): Run[] {
  return text.split(/( )/).flatMap((word) => {
    if (!REFERENCE.test(word)) return { text: word, isCode: false };
    const [, before = "", middle = word, after = ""] = PUNCTUATED.exec(word) ?? [];
    return [before, middle, after].map((part, at) => ({ text: part, isCode: at === 1 }));
  });
}

/** The backticks of two spans that touch would run together and close neither. */
function joinRuns(runs: Run[]): Run[] {
  const joined: Run[] = [];
  for (const run of runs) {
    const last = joined.at(-1);
    if (last?.isCode === run.isCode) last.text += run.text;
    else joined.push({ ...run });
  }
  return joined;
}

/** Any text as code, such as a branch's name. */
export function inertCode(name: string): PhrasingContent[] {
  const text = escapeControls(name);
  const mayClose = CLOSES.test(text) && REFERENCE.test(text);
  const parts = mayClose
    ? text.split(" ").flatMap((word) => word.split(AFTER_CLOSING_WORD))
    : [text];
  return parts
    .filter(Boolean)
    .flatMap((part, at) => (at > 0 ? [textNode(" "), code(part)] : code(part)));
}

/** Splitting on a group leaves the characters that it matched at the odd places. */
function literal(text: string): PhrasingContent[] {
  return text
    .split(MARKUP)
    .flatMap((part, at) => (at % 2 === 1 ? escapedText(part) : part ? textNode(part) : []));
}
