import { defined } from "../../support/json.js";
import { instantOf, type Savepoint } from "./savepoint.js";

/** A tag's fields as they were written, by lower-case key. */
export type RawFields = Map<string, string>;

export const KEYS =
  "protocol_version|category|function|timestamp|project|keywords|context|importance|confidence|influence|type|tags|content";

const INLINE_FIELD = new RegExp(
  `(?<=^|\\s)(?:(${KEYS}) ?:|(\\w{1,40})=(?=["'“])|(${KEYS})=|#\\s)`,
  "gi",
);
const QUOTES: Record<string, string> = { '"': '"', "'": "'", "“": "”" };

/** Reads fields that share a line. Returns the text after them, which is content. */
export function readInlineFields(line: string, fields: RawFields): string {
  const next = (from: number): RegExpExecArray | null => {
    INLINE_FIELD.lastIndex = from;
    return INLINE_FIELD.exec(line);
  };
  let rest = line;
  for (let found = next(0); found;) {
    const key = (found[1] ?? found[2] ?? found[3])?.toLowerCase();
    const start = found.index + found[0].length;
    if (key === undefined) return line.slice(start).trim();
    const quoteEnd = closingQuote(line, start);
    found = next(quoteEnd < 0 ? start : quoteEnd + 1);
    let value = line.slice(start, found?.index).trim();
    if (quoteEnd >= 0) [value, rest] = [line.slice(start + 1, quoteEnd), line.slice(quoteEnd + 1)];
    else if (!found) [value, rest] = splitLastValue(key, value);
    if (!fields.has(key)) fields.set(key, value);
  }
  return rest.trim().replace(/^>\s*/, "");
}

/** An apostrophe inside a word does not close a quote. */
function closingQuote(line: string, start: number): number {
  const quote = QUOTES[line[start] ?? ""];
  if (quote === undefined) return -1;
  const end = line.slice(start + 1, start + 4000).search(new RegExp(`${quote}(?![^\\s/>])`));
  return end < 0 ? -1 : start + 1 + end;
}

/** With no `#`, only the shape of the last value shows where the content starts. */
function splitLastValue(key: string, text: string): [value: string, content: string] {
  if (["context", "influence", "content"].includes(key)) return [text, ""];
  const shape =
    key === "timestamp"
      ? /^(?:\[[^\]]*\]|\S+(?: \d\d:\d\d\S*)?(?: UTC| GMT| [+-]\d\d:?\d\d)?)/
      : key === "keywords" || key === "tags"
        ? /^.*?[^,\s](?= \p{Lu}\S* \S+ \S|$)/u
        : /^(?:\[[^\]]*\]|\S+ \S+$|\S+)/;
  const value = shape.exec(text)?.[0] ?? text;
  return [value, text.slice(value.length)];
}

/** Real values are sometimes left inside a template's brackets. */
export function withoutBrackets(value: string): string {
  return /^\[[^[\]]*\]$/.test(value) ? value.slice(1, -1).trim() : value;
}

const SLOT = /^(?:\[[^[\]]*\]|<[^<>]*>|\$?\{+[^{}]*\}+|\.\.\.|…)$/;
const SLOT_NAME =
  /\||^\W*(?:one of\b|your\b|e\.g\.|\W*$|(?:domain|role|purpose|category|function|type|optional|project|comma-separated|reconstruction)(?:[ _](?:context|name|scope|terms|payload|or purpose|here))?\W*$)/i;
const CONTENT_SLOT = /\b(?:content|sentence|thought|your|here|placeholder|text)\b|^\W*$/i;

const isSlot = (value = ""): boolean =>
  value.length < 300 && SLOT.test(value) && SLOT_NAME.test(value);

/** A timestamp with no year in it, or with letters standing for digits, is a placeholder. */
function isTemplate(fields: RawFields, content: string): boolean {
  const timestamp = withoutBrackets(fields.get("timestamp") ?? "");
  const looksReal = /(?:19|20)\d\d|\d\d?[/.]\d\d?[/.]\d\d/.test(timestamp);
  const hasBlanks = /MM|DD|HH|XX|e\.g|ISO|[{<]/i.test(timestamp);
  if (timestamp !== "" && !instantOf(unquote(timestamp)) && (!looksReal || hasBlanks)) return true;
  if (["category", "function", "type"].some((key) => isSlot(fields.get(key)))) return true;
  return content.length < 300 && SLOT.test(content) && CONTENT_SLOT.test(content);
}

const unquote = (value: string): string => value.replace(/^(["'])(.*)\1$/, "$2");

/** The savepoint that some fields and text make. Undefined for a template or a stray tag. */
export function toSavepoint(
  fields: RawFields,
  contentLines: string[],
  paragraphs: string[],
): Savepoint | undefined {
  const value = (key: string): string | undefined => {
    const raw = fields.get(key) ?? "";
    return isSlot(raw) ? undefined : withoutBrackets(raw) || undefined;
  };
  let content = contentLines.filter(Boolean).join("\n") || (fields.get("content") ?? "");
  let body = dedent(paragraphs);
  if (content === "") {
    const [first = "", ...others] = body.split("\n\n");
    [content, body] = [first.trim(), others.join("\n\n").trim()];
  }
  const [version, timestamp] = ["protocol_version", "timestamp"].map(
    (key) => unquote(value(key) ?? "") || undefined,
  );
  const category = value("category") ?? value("type");
  const evidence = [content, category, timestamp, version].filter(Boolean).length;
  if (evidence < 2 || (!content && !timestamp) || isTemplate(fields, content)) return undefined;
  const keywords = (value("keywords") ?? value("tags"))?.split(",").map((word) => word.trim());
  return defined({
    version,
    category,
    function: value("function"),
    timestamp,
    project: value("project"),
    keywords: keywords?.some(Boolean) ? keywords.filter(Boolean) : undefined,
    context: value("context"),
    importance: value("importance"),
    confidence: value("confidence"),
    influence: value("influence"),
    content,
    body: body || undefined,
  });
}

function dedent(lines: string[]): string {
  const indent = lines.reduce(
    (least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least),
    Infinity,
  );
  const flush = lines.map((line) => line.slice(indent).trimEnd());
  return flush
    .slice(Math.max(0, flush.findIndex(Boolean)))
    .join("\n")
    .trimEnd();
}
