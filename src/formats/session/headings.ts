import type { RootContent } from "mdast";
import { toString } from "mdast-util-to-string";
import { heading } from "../../markdown/nodes.js";
import { headings } from "../../markdown/outline.js";
import type { RenderedRange } from "../markers.js";
import type { TextFile } from "../text-file.js";

/** Emoji, emphasis and the kind of dash do not make two headings different. */
const wordsOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** The headings that stay in the file: those typed by hand, and those of other clones' blocks. */
export class TakenHeadings {
  private readonly words = new Set<string>();

  /** `label` tells a heading of ours from the same one that is taken. */
  constructor(
    file: TextFile,
    replaced: readonly RenderedRange[],
    private readonly label: string,
  ) {
    const { length } = file.view;
    let from = 0;
    for (const { start, end } of [...replaced, { start: length, end: length }]) {
      for (const { text } of headings(file.decode(from, start))) this.words.add(wordsOf(text));
      from = end;
    }
  }

  /** The text if it is free. Otherwise `stem` with the label, and a number if that is taken too. */
  free(text: string, stem = text): string {
    let name = text;
    for (let nth = 1; this.words.has(wordsOf(name)); nth++) {
      name = `${stem} (${this.label}${nth > 1 ? `, ${nth}` : ""})`;
    }
    return name;
  }

  setApart(node: RootContent): RootContent {
    return node.type === "heading" ? heading(node.depth, this.free(toString(node))) : node;
  }
}
