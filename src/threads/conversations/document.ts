import { FenceScanner } from "../../markdown/fences.js";
import { parseTimestamp } from "../../support/time.js";

// The format's own tools read neither YAML nor CommonMark. We must read a document as they do, so
// this follows their line rules instead of using a Markdown parser.

export const MANAGED_BY = "conversation-continuity";

export interface Line {
  text: string;
  /** Counted from 0 at the top of the file. */
  index: number;
  /** Inside a code fence, or one of its markers. */
  fenced: boolean;
  /** The heading of the section that holds it. */
  section: string | undefined;
}

export interface Document {
  text: string;
  /** Null when the file has no front matter. */
  fields: Map<string, string | string[]> | null;
  frontMatter: string[];
  /** The lines after the front matter. */
  lines: Line[];
  sections: Map<string, Line[]>;
}

/** Reads a text whose lines end in LF. */
export function parseDocument(text: string): Document {
  const all = text.split("\n");
  const isRule = (line = ""): boolean => line.trimEnd() === "---";
  const end = isRule(all[0]) ? all.findIndex((line, index) => index > 0 && isRule(line)) : -1;
  const frontMatter = all.slice(1, Math.max(end, 0));
  const document: Document = {
    text,
    fields: end < 0 ? null : parseFields(frontMatter),
    frontMatter,
    lines: [],
    sections: new Map(),
  };
  const fences = new FenceScanner("loose");
  let section: string | undefined;
  for (let index = end + 1; index < all.length; index++) {
    const text = all[index] ?? "";
    const fenced = fences.take(text);
    const isHeading = !fenced && text.startsWith("## ");
    if (isHeading) section = text.slice(3).trim();
    const line = { text, index, fenced, section };
    document.lines.push(line);
    if (section === undefined) continue;
    if (!isHeading) document.sections.get(section)?.push(line);
    else if (!document.sections.has(section)) document.sections.set(section, []);
  }
  return document;
}

/** The same without the body, which spares parsing it where only the fields matter. */
export function parseFrontMatter(text: string): Pick<Document, "fields"> {
  const end = text.indexOf("\n---\n");
  return parseDocument(end < 0 ? text : text.slice(0, end + 4));
}

function parseFields(lines: string[]): Map<string, string | string[]> {
  const fields = new Map<string, string | string[]>();
  let list: string[] | undefined;
  for (const line of lines) {
    const colon = line.indexOf(":");
    if (/^\s+- /.test(line)) list?.push(unquote(line.trimStart().slice(2)));
    else if (colon > 0 && !/^[\s#]/.test(line)) {
      const value = line.slice(colon + 1).trim();
      list = value === "" ? [] : undefined;
      fields.set(line.slice(0, colon).trim(), list ?? unquote(value));
    }
  }
  return fields;
}

export function unquote(value: string): string {
  return value.trim().replace(/^(["'])([^]*)\1$/, "$2");
}

/** A front matter value. Empty when it is absent or a list. */
export function fieldOf({ fields }: Pick<Document, "fields">, name: string): string {
  const value = fields?.get(name);
  return typeof value === "string" ? value : "";
}

export function listOf({ fields }: Document, name: string): string[] {
  const value = fields?.get(name);
  return Array.isArray(value) ? value : [];
}

/** The lines of a front matter: the keys that every document has, and then its own. */
export function withFormatKeys(own: readonly string[]): string[] {
  return ["---", `managed_by: ${MANAGED_BY}`, "conversation_version: 1", ...own, "---"];
}

export function isManaged(document: Document): boolean {
  return fieldOf(document, "managed_by") === MANAGED_BY;
}

export function sectionText({ sections }: Document, heading: string): string {
  return (sections.get(heading) ?? [])
    .map(({ text }) => text)
    .join("\n")
    .trim();
}

/** The first-level heading, without the label that the format puts before it. */
export function titleOf({ lines }: Document): string {
  const heading = lines.find(({ text, fenced }) => !fenced && text.startsWith("# "))?.text ?? "";
  return heading.replace(/^# (Conversation:|Session checkpoint:)?/, "").trim();
}

export function firstResumeLine(document: Document): string {
  return (sectionText(document, "Resume").split("\n", 1)[0] ?? "").trim();
}

// No section may be empty, so writers use these words when they have nothing to list.
const FILLER = /^(none( known| yet)?|n\/a)\.?$/i;

/** A section's bullets and paragraphs, each with the lines that continue it. */
export function blocksOf({ sections }: Document, heading: string): string[] {
  const blocks: string[][] = [];
  let afterBlank = true;
  for (const { text, fenced } of sections.get(heading) ?? []) {
    const isBullet = !fenced && /^[-*] /.test(text);
    if (isBullet || (afterBlank && !fenced && /^\S/.test(text)) || blocks.length === 0) {
      blocks.push([isBullet ? text.slice(2) : text]);
    } else blocks.at(-1)?.push(text.replace(/^ {2}/, ""));
    afterBlank = text.trim() === "";
  }
  return blocks
    .map((lines) => lines.join("\n").trim())
    .filter((block) => block !== "" && !FILLER.test(block));
}

export function isNoneKnown(text: string): boolean {
  return /^none known\.?$/i.test(text);
}

/** Whether it is ISO 8601 with a time and an offset. */
export function isTimestamp(text: string): boolean {
  return /^[\d-]{10}[T ]\d\d:[\d:.]+(Z|[+-][\d:]{2,5})$/.test(text) && !!parseTimestamp(text);
}
