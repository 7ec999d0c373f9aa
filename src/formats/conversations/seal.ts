import { sha256 } from "../../support/hash.js";
import { fieldOf, type Document } from "../../threads/conversations/document.js";

// A file that we generated names its checkpoint and carries a hash of itself. So any clone can tell
// that another tool has changed it, with no record of what was written.

const SEAL_LINES = /^git_checkpoint_(id|hash): .*\n/gm;

const hashOf = (text: string): string => sha256(text).slice(0, 16);

/** Adds the seal to the end of a text's front matter, in place of any that it has. */
export function sealed(text: string, id: string): string {
  const end = text.indexOf("\n---") + 1;
  const head = `${text.slice(0, end).replace(SEAL_LINES, "")}git_checkpoint_id: ${id}\n`;
  const body = text.slice(end);
  return `${head}git_checkpoint_hash: ${hashOf(head + body)}\n${body}`;
}

/** The record that a file claims to come from, whether or not it was changed since. */
export const claimedId = (document: Document): string => fieldOf(document, "git_checkpoint_id");

export function sealIsIntact(document: Document): boolean {
  return claimedId(document) !== "" && sealed(document.text, claimedId(document)) === document.text;
}
