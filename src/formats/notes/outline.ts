import { stripVTControlCharacters } from "node:util";
import { linesFrom } from "../../markdown/blocks.js";
import { FenceScanner } from "../../markdown/fences.js";
import { frontMatterEnd } from "../../markdown/outline.js";
import { findDate } from "./dates.js";
import { isBullet } from "./items.js";
import { isRule, plainSpaces } from "./note.js";
import { namesSession, topicOf } from "./topics.js";

/** A part of a note, under anything that people use as a heading. */
export interface Part {
  /** Empty for the top of the file, and for text that has left the part before it. */
  title: string;
  depth: number;
  /** What stands before its first child, without comments. */
  body: string;
  children: Part[];
  /** True when a rule stands between it and the heading that it is under. */
  afterRule: boolean;
}

// Lines that only look like headings rank below the six levels of real ones.
const DEPTH = { banner: 7, capitals: 8, bold: 9, label: 10 };
const MAX_TITLE_LENGTH = 200;

const BORDER = /^(?:[=═━─~#]{3,}|[-=]{4,})\s*$/;
const BANNER = /^(?:[=═━─]{2,}|-{2,}|\*{3,} ) *(\p{L}.*?|\d.*?) *[-=═━─*]{2,}$|^\[([^\][]{4,})\]$/u;
const BOLD =
  /^([^\p{L}\p{N}*_|>[-]{0,6})(\*\*|__)((?:(?!\2).)+)\2:?( *\(.*\):?|[^\p{L}\p{N}]{0,6})$/u;

type Title = Pick<Part, "title" | "depth"> & { isUnderlined?: boolean };

export const isInformal = ({ depth }: Part): boolean => depth >= DEPTH.banner;

/**
 * Divides a note into a tree of parts. It goes by lines and not by remark, since progress files are
 * plain text: there `NEXT:` is a heading, and a paragraph above `---` is not.
 */
export function outlineOf(written: string): Part {
  const text = plainSpaces(stripVTControlCharacters(written));
  const lines = Array.from(linesFrom(text, frontMatterEnd(text)), ({ line }) => line.trimEnd());
  const tree = new Tree();
  const fences = new FenceScanner();
  let inComment = false;
  let sessionDepth: number | undefined;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? "";
    inComment ||= !fences.open && line.trimStart().startsWith("<!--");
    if (inComment) inComment = !line.includes("-->");
    else if (fences.take(line)) tree.add(line);
    else if (/^\s*<\/?details[^<>]*>$/i.test(line)) tree.open({ title: "", depth: DEPTH.bold });
    else if (isRule(line) || BORDER.test(line)) tree.rule();
    else {
      const title = titleOf(line, lines[at - 1] ?? "", lines[at + 1] ?? "");
      // A session's banner that has Markdown headings under it ranks above them.
      if (title?.depth === DEPTH.banner && (namesSession(title.title) || findDate(title.title)))
        title.depth = (sessionDepth ??= depthAbove(lines.slice(at + 1, at + 4))) ?? title.depth;
      if (title) tree.open(title);
      else tree.addProse(line, lines[at - 1] ?? "");
      if (title?.isUnderlined) at++;
    }
  }
  return tree.root;
}

/** The depth just above that of the section which some lines open with, if they do. */
function depthAbove(lines: string[]): number | undefined {
  const [, hashes, title = ""] = /^(#{2,6}) (.*)/.exec(lines.find(Boolean) ?? "") ?? [];
  return hashes && !namesSession(title) ? hashes.length - 0.5 : undefined;
}

function titleOf(line: string, before: string, after: string): Title | undefined {
  const [marks, hashes = ""] = /^ {0,3}(#{1,6}(?=\s)|#{2,6}(?=\p{L}))\s*/u.exec(line) ?? [];
  if (marks) {
    const title = line.slice(marks.length, 1000).replace(/ #+$/, "");
    return { title, depth: hashes.length };
  }
  if (line.length > MAX_TITLE_LENGTH || !/[\p{L}\p{N}]/u.test(line)) return undefined;
  const isBoxed = BORDER.test(before) && BORDER.test(after);
  const summary = /<summary>(.*)<\/summary>/i.exec(line)?.[1]?.replace(/<[^<>]*>/g, "");
  if (summary) return { title: summary, depth: DEPTH.bold };
  if (/^[\s|>]/.test(line) && !isBoxed) return undefined;
  const [, banner, bracketed] = BANNER.exec(line) ?? [];
  if (banner) return { title: banner, depth: DEPTH.banner };
  if (bracketed && (namesSession(bracketed) || findDate(bracketed) || topicOf(bracketed)?.isExact))
    return { title: bracketed, depth: DEPTH.banner };

  const standsApart = before === "" || isRule(before) || BORDER.test(before);
  const isKnown = !!topicOf(line)?.isExact;
  const isUnderlined = /^(?:={3,}|-{3,})$/.test(after) || isBoxed;
  if (isUnderlined && (isBoxed || !isBullet(line) || /^(?:\*\*|\w+:)/.test(line))) {
    const isOnlyARule = after === "---" && /: |\.$/.test(line);
    if (!isOnlyARule && (standsApart || after.length > 3))
      return { title: line.trim(), depth: after.startsWith("-") ? 2 : 1, isUnderlined };
  }
  const [, icon = "", , bold, tail = ""] = BOLD.exec(line) ?? [];
  // `**Session 3 is over.**` and `**Status: done**` are statements, and have nothing under them.
  if (bold && namesSession(bold) && /[.!]$/.test(bold)) return undefined;
  if (bold && (!/: \S/.test(bold) || !topicOf(bold.split(":")[0] ?? "")))
    return { title: `${icon}${bold.replace(/:$/, "")}${tail}`, depth: DEPTH.bold };
  const isDated = findDate(line)?.text === line.replace(/:$/, "");
  if (standsApart && (isDated || (namesSession(line) && !line.endsWith("."))))
    return { title: line.replace(/:$/, ""), depth: DEPTH.banner };
  if (/^(?:[-*+•]|\d+[.)])\s/.test(line) || line.length > 60) return undefined;
  const isCapitals = /\p{Lu}{3}/u.test(line) && !/\p{Ll}/u.test(line.replace(/\(.*\)/, ""));
  const isLabel = /[:：]$/.test(line)
    ? standsApart || isKnown || isCapitals || /^\s/.test(before) || isBullet(before)
    : !/[:.]|^\P{L}/u.test(line) && standsApart && (isKnown || (isCapitals && isBullet(after)));
  const depth = isCapitals ? DEPTH.capitals : DEPTH.label;
  return isLabel ? { title: line.replace(/[:：]$/, ""), depth } : undefined;
}

class Tree {
  readonly root: Part = { title: "", depth: 0, body: "", children: [], afterRule: false };
  private readonly path = [this.root];
  private afterRule = false;
  private hasText = false;
  private hasList = false;

  private get last(): Part {
    return this.path.at(-1) ?? this.root;
  }

  open({ title, depth: typed, isUnderlined }: Title): void {
    const { path, last } = this;
    // In plain text, underlined headings divide a session whose own line is bare.
    const inSession = path.some((part) => part.depth === DEPTH.banner && namesSession(part.title));
    const depth =
      isUnderlined && inSession && !namesSession(title) ? DEPTH.banner + typed / 4 : typed;
    // A label with nothing under it but another label is that one's parent, once.
    const isBare = !this.hasText && last.title && last.depth === depth && depth >= DEPTH.capitals;
    if (title && isBare && path.at(-2)?.depth !== depth - 0.5) last.depth -= 0.5;
    // Sessions follow each other, at whatever level each was typed.
    const startsSession = namesSession(title) && (depth >= DEPTH.banner || !!findDate(title));
    const session = startsSession ? path.findIndex((part) => namesSession(part.title)) : -1;
    if (session > 0) path.length = session;
    while (this.last.depth >= depth) path.pop();
    if (depth < DEPTH.capitals) this.afterRule = false;
    const part = { title, depth, body: "", children: [], afterRule: this.afterRule };
    this.last.children.push(part);
    path.push(part);
    this.hasText = this.hasList = false;
  }

  add(line: string): void {
    this.last.body += `${line}\n`;
    this.hasText ||= line !== "";
  }

  /** A label covers its list, and not the paragraph after it. */
  addProse(line: string, before: string): void {
    const isListed = /^\s*(?:[-*+•]|\d+[.)])\s/.test(line);
    const leaves = this.hasList && before === "" && /^\S/.test(line) && !isListed;
    if (leaves && this.last.title && this.last.depth > DEPTH.capitals - 0.5)
      this.open({ title: "", depth: Math.ceil(this.last.depth) });
    this.hasList ||= isListed;
    this.add(line);
  }

  /** A rule straight under a heading only underlines it. */
  rule(): void {
    if (!this.hasText) return;
    this.afterRule = true;
    this.open({ title: "", depth: DEPTH.capitals });
    // What follows is beside this part, not under it.
    this.last.depth = DEPTH.label;
  }
}
