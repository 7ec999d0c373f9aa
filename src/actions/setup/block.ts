import { readIfExists } from "../../support/files.js";

// Our lines in a file of the user's sit between two comments, near the top: there no `exit` or
// `exec` comes before them, and a missing last line feed needs no mending.
const BEGIN = "# >>> git-checkpoint";
const END = "# <<< git-checkpoint";
const CREATED = " made this file";
const BLOCK = new RegExp(`${BEGIN}(${CREATED})?\\r?\\n([^]*?)\\r?\\n${END}(?:\\r?\\n|$)`);

export const SHEBANG = "#!/bin/sh\n";

/** A file's bytes as Latin-1, or null. */
export function readRaw(path: string): string | null {
  return readIfExists(path)?.toString("latin1") ?? null;
}

export const toRaw = (text: string): string => Buffer.from(text).toString("latin1");

export function blockIn(text: string | null): string | undefined {
  return BLOCK.exec(text ?? "")?.[2]?.replaceAll("\r\n", "\n");
}

/** Whether the file was made for our block, whatever has been added to it since. */
export const madeByUs = (text: string | null): boolean => !!BLOCK.exec(text ?? "")?.[1];

/** Adds or replaces the block. `header` starts a file that is not there yet. */
export function withBlock(text: string | null, body: string, header = ""): string {
  const block = (mark = ""): string => `${BEGIN}${mark}\n${body}\n${END}\n`;
  if (text === null) return header + block(CREATED);
  if (blockIn(text) === body) return text;
  if (BLOCK.test(text)) return text.replace(BLOCK, (_, mark?: string) => block(mark));
  // A BOM, a shebang and YAML's document mark must all stay first.
  const [lead = ""] =
    /^(?:\xef\xbb\xbf)?(?:#!.*\r?\n|(?:(?:#.*)?\r?\n)*---\r?\n)?/.exec(text) ?? [];
  return lead + block() + text.slice(lead.length);
}

/** Null when we made the file and nobody has added to it. */
export function withoutBlock(text: string | null): string | null {
  const found = BLOCK.exec(text ?? "");
  if (text === null || !found) return text;
  const rest = text.replace(BLOCK, "");
  return found[1] && ["", SHEBANG].includes(rest) ? null : rest;
}
