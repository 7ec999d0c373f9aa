import { eastAsianWidth } from "get-east-asian-width";

/** The columns that a text takes on a terminal: two for a wide character, and none for a mark. */
export function widthOf(text: string): number {
  if (!/[^ -~]/.test(text)) return text.length;
  let width = 0;
  for (const character of text.replace(/[\p{Mn}\p{Me}\p{Cf}]/gu, "")) {
    width += eastAsianWidth(character.codePointAt(0) ?? 0);
  }
  return width;
}

/** At most so many columns of a line, the last an ellipsis when something was cut. */
export function cutToWidth(text: string, columns: number): string {
  // Marks take no room, so without this bound a run of them would be kept whole.
  const start = text.slice(0, columns * 8);
  if (start === text && widthOf(text) <= columns) return text;
  let [kept, left] = ["", columns - 1];
  for (const character of start) {
    if ((left -= widthOf(character)) < 0) break;
    kept += character;
  }
  return `${kept.trimEnd()}…`;
}

export function padToWidth(text: string, columns: number): string {
  return text + " ".repeat(Math.max(0, columns - widthOf(text)));
}
