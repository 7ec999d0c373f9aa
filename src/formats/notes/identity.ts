import { derivedId } from "../../entry/id.js";
import type { Person } from "../../git/repository.js";
import { plainSpaces } from "./note.js";

/** The same author and content always give the same id. */
export function importedId(format: string, { name, email }: Person, ...content: string[]): string {
  return derivedId(format, email.trim().toLowerCase() || name, ...content);
}

/** A text without what an editor or a Markdown formatter changes in passing. */
export function wordsOf(text: string): string {
  return plainSpaces(text)
    .normalize("NFC")
    .toLowerCase()
    .replace(/^[ \t]*(?:\d{1,9}[.)]|[+•]) /gm, "")
    .replace(/[‘’“”"']/g, "'")
    .replace(/[-–—\s*_#|:\\]+/g, " ")
    .trim();
}
