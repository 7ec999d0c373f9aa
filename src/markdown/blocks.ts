// CommonMark's block structure, a line at a time. remark needs seconds for each megabyte and cannot
// stop early, so this finds places in long files. A test holds the two to the same answers.

export interface Heading {
  depth: number;
  /** Its inline source, without the marks that make it a heading. */
  text: string;
  /** The offset of the start of its first line. */
  start: number;
  /** The offset just after its last line end. */
  end: number;
  /** True when it is underlined rather than opened with `#`. */
  setext: boolean;
}

type Leaf =
  | { kind: "paragraph"; start: number }
  | { kind: "table" }
  | { kind: "fence"; closer: string }
  /** With no `ends`, a blank line ends it. */
  | { kind: "html"; ends?: RegExp; closer?: string };

/** A container is a block quote, or a list item given as the indent of its content. */
const QUOTE = 0;
const DEEPEST = 64;

const BLOCK_TAGS =
  "address|article|aside|base|basefont|blockquote|body|caption|center|col|colgroup|dd|details|" +
  "dialog|dir|div|dl|dt|fieldset|figcaption|figure|footer|form|frame|frameset|h[1-6]|head|header|" +
  "hr|html|iframe|legend|li|link|main|menu|menuitem|nav|noframes|ol|optgroup|option|p|param|" +
  "search|section|summary|table|tbody|td|tfoot|th|thead|title|tr|track|ul";
const BLOCK_TAG = new RegExp(`^</?(?:${BLOCK_TAGS})(?: |/?>|$)`, "i");
const LONE_TAG =
  /^<(?:\/[a-z][a-z\d-]* *|[a-z][a-z\d-]*(?: +[a-z_:][\w.:-]*(?: *= *(?:[^ "'=<>`]+|'[^']*'|"[^"]*"))?)* *\/?)> *$/i;

function htmlLeaf(line: string, inParagraph: boolean): Leaf | undefined {
  const kind = "html";
  const rawTag = /^<(pre|script|style|textarea)(?: |>|$)/i.exec(line)?.[1];
  if (rawTag) return { kind, ends: /<\/(?:pre|script|style|textarea)>/i, closer: `</${rawTag}>` };
  if (line.startsWith("<!--")) return { kind, ends: /-->/, closer: "-->" };
  if (line.startsWith("<?")) return { kind, ends: /\?>/, closer: "?>" };
  if (line.startsWith("<![CDATA[")) return { kind, ends: /]]>/, closer: "]]>" };
  if (/^<![a-z]/i.test(line)) return { kind, ends: />/, closer: ">" };
  const isLone = !inParagraph && line.length < 2000 && LONE_TAG.test(line);
  return isLone || BLOCK_TAG.test(line) ? { kind } : undefined;
}

const indentOf = (line: string): number => line.search(/[^ ]|$/);
const isBlank = (line: string): boolean => indentOf(line) === line.length;
const isRule = (line: string): boolean =>
  /^(?:-[- ]*|\*[* ]*|_[_ ]*)$/.test(line) && line.replaceAll(" ", "").length >= 3;

function expandTabs(line: string): string {
  let added = 0;
  return line.replace(/\t/g, (_tab, at: number) => {
    const width = 4 - ((at + added) % 4);
    added += width - 1;
    return " ".repeat(width);
  });
}

export class BlockScanner {
  private readonly containers: number[] = [];
  private leaf: Leaf | undefined;
  private itemIsEmpty = false;

  constructor(private readonly text: string) {}

  /** The line that would close a fence or HTML block left open at the top level. */
  get closer(): string | undefined {
    const { leaf, containers } = this;
    return leaf && containers.length === 0 && "closer" in leaf ? leaf.closer : undefined;
  }

  /** Takes the next line, and returns the top-level heading that it completes. */
  take(start: number, lineEnd: number, end: number): Heading | undefined {
    let [rest, depth] = this.continueContainers(expandTabs(this.text.slice(start, lineEnd)));
    if (depth === this.containers.length && this.continueLiteral(rest)) return undefined;
    [rest, depth] = this.openContainers(rest, depth);
    const indent = indentOf(rest);
    const line = indent < 4 ? rest.slice(indent) : "";
    const open = this.leaf?.kind === "paragraph" ? this.leaf : undefined;
    const continues = depth === this.containers.length;
    const hashes = /^#{1,6}(?= |$)/.exec(line)?.[0];
    const fence = /^(?:`{3,}(?!`)(?=[^`]*$)|~{3,})/.exec(line)?.[0];
    const html = line.startsWith("<") ? htmlLeaf(line, !!open) : undefined;
    let found: Pick<Heading, "depth" | "text" | "start" | "setext"> | undefined;
    let leaf: Leaf | undefined;
    if (hashes) {
      const text = line.slice(hashes.length).trimEnd();
      found = { depth: hashes.length, text: text.replace(/ #+$/, ""), start, setext: false };
    } else if (open && continues && /^(?:=+|-+) *$/.test(line)) {
      const text = this.text.slice(open.start, start);
      found = { depth: line[0] === "=" ? 1 : 2, text, start: open.start, setext: true };
    } else if (fence) leaf = { kind: "fence", closer: fence };
    else if (html) leaf = html.kind === "html" && html.ends?.test(line) ? undefined : html;
    else if (isBlank(rest) || isRule(line)) leaf = undefined;
    else if (open && continues && /^(?=.*\|)(?=.*-)[-:| ]+$/.test(line)) leaf = { kind: "table" };
    else if (open || (continues && indent < 4 && this.leaf?.kind === "table")) return undefined;
    else if (indent < 4) leaf = { kind: "paragraph", start };
    this.containers.length = depth;
    this.leaf = leaf;
    return found && depth === 0 ? { ...found, text: found.text.trim(), end } : undefined;
  }

  private continueContainers(line: string): [rest: string, depth: number] {
    let rest = line;
    let depth = 0;
    for (const width of this.containers) {
      const isLast = depth === this.containers.length - 1;
      const quote = width === QUOTE ? /^ {0,3}> ?/.exec(rest)?.[0] : undefined;
      const inItem = isBlank(rest) ? !(isLast && this.itemIsEmpty) : indentOf(rest) >= width;
      if (width === QUOTE ? !quote : !inItem) break;
      rest = rest.slice(quote?.length ?? width);
      depth++;
    }
    this.itemIsEmpty = false;
    return [rest, depth];
  }

  /** Whether the line belongs to an open fence or HTML block. */
  private continueLiteral(line: string): boolean {
    const { leaf } = this;
    if (leaf?.kind === "fence") {
      if (/^ {0,3}(`+|~+) *$/.exec(line)?.[1]?.startsWith(leaf.closer)) this.leaf = undefined;
      return true;
    }
    if (leaf?.kind !== "html") return false;
    if (leaf.ends ? leaf.ends.test(line) : isBlank(line)) this.leaf = undefined;
    return true;
  }

  private openContainers(line: string, continued: number): [rest: string, depth: number] {
    let rest = line;
    let depth = continued;
    while (depth < DEEPEST) {
      const [mark, number] = /^ {0,3}(?:>|(?:[-+*]|(\d{1,9})[.)])(?= |$))/.exec(rest) ?? [];
      if (mark === undefined || isRule(rest.slice(indentOf(rest)))) break;
      const after = rest.slice(mark.length);
      const isQuote = mark.endsWith(">");
      const isEmpty = !isQuote && isBlank(after);
      const interrupts = this.leaf?.kind === "paragraph" && depth === this.containers.length;
      if (interrupts && (isEmpty || (number ?? "1") !== "1")) break;
      const spaces = indentOf(after);
      const gap = isQuote ? Math.min(spaces, 1) : isEmpty || spaces > 4 ? 1 : spaces;
      this.containers.length = depth++;
      this.containers.push(isQuote ? QUOTE : mark.length + gap);
      this.leaf = undefined;
      this.itemIsEmpty = isEmpty;
      rest = after.slice(gap);
    }
    return [rest, depth];
  }
}
