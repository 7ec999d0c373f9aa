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
