import { posix } from "node:path";
import { IN_FRONT_MATTER, isIntact } from "../../support/seal.js";
import { emptyIndex, parseRow } from "./index-file.js";
import { INDEX_FILE } from "./paths.js";
import { normalText } from "./tree.js";

/** What a person wrote in one of the files. Outside the index, that is all of it or nothing. */
export function userText(bytes: Buffer, path: string): string {
  const text = normalText(bytes);
  if (posix.basename(path) !== INDEX_FILE) {
    return text.startsWith("---") && isIntact(IN_FRONT_MATTER, text) ? "" : text;
  }
  const frame = new Set(emptyIndex(true).text.split("\n"));
  return text
    .split("\n")
    .filter((line) => !frame.has(line) && !line.startsWith("updated_at:") && !parseRow(line))
    .join("\n");
}
