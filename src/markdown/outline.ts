import { BlockScanner, type Heading } from "./blocks.js";

export type { Heading };

/** The offset just after the YAML or TOML front matter, or 0 when there is none. */
export function frontMatterEnd(text: string): number {
  const [opening, mark] = /^(---|\+\+\+)[ \t]*(?:\r\n?|\n)/.exec(text) ?? [];
  if (!opening) return 0;
  const closing =
    mark === "---" ? /^(?:---|\.\.\.)[ \t]*(?:\r\n?|\n|$)/m : /^\+\+\+[ \t]*(?:\r\n?|\n|$)/m;
  const found = closing.exec(text.slice(opening.length));
  if (!found) return 0;
  const matter = text.slice(opening.length, opening.length + found.index);
  // Two rules with prose or a section between them are not front matter.
  if (/^[\r\n]+#/.test(matter)) return 0;
  const firstLine = /^[^#\s].*/m.exec(matter)?.[0];
  const isData =
    firstLine === undefined ? !/^#/m.test(matter) : /^(?:\[|[^*:=]+[:=])/.test(firstLine);
  return isData ? opening.length + found.index + found[0].length : 0;
}

function* scan(scanner: BlockScanner, text: string, from: number): Generator<Heading, undefined> {
  const lineEnds = /\r\n?|\n|$/g;
  for (let start = (lineEnds.lastIndex = from); start < text.length;) {
    const lineEnd = lineEnds.exec(text)?.index ?? text.length;
    const heading = scanner.take(start, lineEnd, lineEnds.lastIndex);
    start = lineEnds.lastIndex;
    if (heading) yield heading;
  }
}

/**
 * The real top-level headings, in order: none from front matter, code, comments, quotes or lists.
 * It reads only as far as the caller does. The text has no BOM.
 */
export function headings(text: string): Generator<Heading, undefined> {
  return scan(new BlockScanner(text), text, frontMatterEnd(text));
}

/** The line that closes the fence or HTML block that a text leaves open after `from`, if any. */
export function missingCloser(text: string, from = 0): string | undefined {
  if (!/```|~~~|</.test(text)) return undefined;
  const scanner = new BlockScanner(text);
  for (const found = scan(scanner, text, from); !found.next().done;);
  return scanner.closer;
}
