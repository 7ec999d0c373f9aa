import { widthOf } from "../support/width.js";
import type { Piece } from "./output.js";

const MIN_ROOM = 30;

// A command in quotes or backticks counts as one word, so that it can still be copied.
const WORDS_AND_GAPS = /\n *|[ \t]+|(?:`[^`\n]*`|'git [^'\n]*'|[^ \t\n])+/g;
const LEAD = /^ *(?:[-|>] )?/;

/**
 * Breaks lines between words. A line that is continued lines up under its own indent and bullet,
 * or under `indent`. A word that is too long is left to the terminal.
 */
export function wrapPieces(pieces: readonly Piece[], width: number, indent?: number): Piece[] {
  const textOf = (piece: Piece): string => (typeof piece === "string" ? piece : piece.text);
  const lines = pieces.map(textOf).join("").split("\n");
  let [line, column, gap] = [0, 0, ""];
  const continuation = (): string => {
    const lead = LEAD.exec(lines[line] ?? "")?.[0] ?? "";
    // A quotation keeps its mark, or its next line could pass for our own words.
    const text = indent === undefined ? lead.replace("-", " ") : " ".repeat(indent);
    return width - text.length < MIN_ROOM ? text.slice(-4) : text;
  };
  const place = (token: string): string => {
    if (token.startsWith("\n")) {
      [line, column, gap] = [line + 1, 0, token.slice(1)];
      return "\n";
    }
    if (/^[ \t]/.test(token)) {
      gap += token;
      return "";
    }
    const size = widthOf(token);
    const lead = continuation();
    const breaks = gap !== "" && column > lead.length && column + gap.length + size > width;
    const before = breaks ? `\n${lead || "  "}` : gap;
    column = (breaks ? before.length - 1 : column + gap.length) + size;
    gap = "";
    return before + token;
  };
  return pieces.map((piece) => {
    const text = textOf(piece).replace(WORDS_AND_GAPS, place);
    return typeof piece === "string" ? text : { ...piece, text };
  });
}
