import { posix } from "node:path";
import { memoised } from "../../support/memoised.js";
import { isTimestamp, type Document, type Line } from "../../threads/conversations/document.js";
import type { Tree } from "./tree.js";

export interface Link {
  target: string;
  /** Where its opening parenthesis is in the line. */
  at: number;
}

/** The `[text](target)` links of a line that name a file. A regular expression would be quadratic. */
function fileLinks(line: string): Link[] {
  const links: Link[] = [];
  for (let open = line.indexOf("["); open >= 0;) {
    const close = line.indexOf("]", open);
    if (close < 0) break;
    // Neither the text nor the target may be empty, so `[](int n)` is not a link.
    const isLink = close > open + 1 && line[close + 1] === "(";
    const end = isLink ? line.indexOf(")", close) : close;
    if (end < 0) break;
    const target = line.slice(close + 2, end).trim();
    if (!/^<?(#|[a-z][a-z0-9+.-]*:|$)/i.test(target)) links.push({ target, at: close + 1 });
    open = line.indexOf("[", end);
  }
  return links;
}

/** Where a link in a file leads, as a path of the tree. */
function linkedPath(tree: Tree, from: string, target: string): string {
  const bare = target.replace(/^<([^]*)>$/, "$1").split("#", 1)[0] ?? "";
  const decoded = bare.replace(/(%[0-9a-f]{2})+/gi, (escapes) =>
    Buffer.from(escapes.replaceAll("%", ""), "hex").toString(),
  );
  const path = posix.isAbsolute(decoded) ? decoded : posix.join(posix.dirname(from), decoded);
  return tree.within(tree.absolute(path));
}

const IN_FOLDER = /^([\w./-]+\/)(\w[\w.+-]*)$/;

/** The same for each link of one file. A history has thousands into one folder, resolved once. */
function linkResolver(tree: Tree, from: string): (target: string) => string {
  const folderOf = memoised((folder: string) => linkedPath(tree, from, folder));
  return (target) => {
    const found = IN_FOLDER.exec(target);
    const folder = found && folderOf(found[1] ?? "");
    return folder && !folder.startsWith("..")
      ? `${folder}/${found[2]}`
      : linkedPath(tree, from, target);
  };
}

export interface BrokenLink extends Link {
  line: Line;
  /** True for a legacy record that the document itself says is missing. */
  declaredMissing: boolean;
}

export function brokenLinks(tree: Tree, path: string, { lines }: Document): BrokenLink[] {
  const pathOf = linkResolver(tree, path);
  const broken: BrokenLink[] = [];
  for (const line of lines) {
    for (const link of line.fenced ? [] : fileLinks(line.text)) {
      if (tree.exists(pathOf(link.target))) continue;
      const declaredMissing =
        line.section === "Legacy records" &&
        isTimestamp(/\[missing\]\s+as of\s+(\S+)/i.exec(line.text)?.[1] ?? "");
      broken.push({ ...link, line, declaredMissing });
    }
  }
  return broken;
}

/** Turns some of a line's links into plain text, with a backslash that Markdown does not show. */
export function escapeLinks(line: string, links: readonly Link[]): string {
  const cuts = [0, ...links.map(({ at }) => at)];
  return cuts.map((from, index) => line.slice(from, cuts[index + 1])).join("\\");
}
