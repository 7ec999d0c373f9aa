import type { RootContent } from "mdast";
import { toString } from "mdast-util-to-string";
import { heading } from "../../markdown/nodes.js";
import { headings } from "../../markdown/outline.js";
import type { RenderedRange } from "../markers.js";
import type { TextFile } from "../text-file.js";

/** Tells a heading of ours from the same one in the part of the file that is kept by hand. */
export const OURS = "(from checkpoints)";

/** Emoji, emphasis and the kind of dash do not make two headings different. */
const wordsOf = (text: string): string => text.toLowerCase().replace(/[^a-z\d]/g, "");

/** The headings outside our blocks. */
export class UsersHeadings {
  private readonly words = new Set<string>();

  constructor({ view }: TextFile, blocks: readonly RenderedRange[]) {
    let from = 0;
    const ours = blocks.filter(({ closed }) => closed);
    for (const { start, end } of [...ours, { start: view.length, end: view.length }]) {
      for (const { text } of headings(view.slice(from, start))) this.words.add(wordsOf(text));
      from = end;
    }
  }

  has(text: string): boolean {
    return this.words.has(wordsOf(text));
  }

  setApart(node: RootContent): RootContent {
    if (node.type !== "heading" || !this.has(toString(node))) return node;
    return heading(node.depth, `${toString(node)} ${OURS}`);
  }
}
