import { toString } from "mdast-util-to-string";
import { render, save, type EntryInput, type SaveOptions } from "../../src/index.js";
import type { ProjectionName, RenderOptions } from "../../src/index.js";
import { parse } from "../support/markdown.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";

/** Saves and renders in process. */
export async function project(given?: Scratch) {
  const files = given ?? (await scratchRepo());
  const repo = await files.open();
  return {
    files,
    repo,
    save: (input: EntryInput, options?: SaveOptions) => save(repo, input, options),
    render: (name: ProjectionName, options?: RenderOptions) => render(repo, name, options),
  };
}

/** The headings of one rank, as a Markdown viewer sees them. */
export function headingsIn(text: string, depth: number) {
  return parse(text).children.flatMap((node) =>
    node.type === "heading" && node.depth === depth ? toString(node) : [],
  );
}

export const withoutMarkers = (text: string) => text.replace(/^<!-- git-checkpoint .*\n/gm, "");

/** Whether `after` is `before` with one run of bytes put in. */
export function isOneInsertion(before: Buffer, after: Buffer) {
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  const tail = before.subarray(same);
  return after.length > before.length && after.subarray(after.length - tail.length).equals(tail);
}

const crlf = (text: string) => text.replaceAll("\n", "\r\n");

/** The ways in which editors save one text. */
export const SAVED_AS: Record<string, (text: string) => Buffer> = {
  "UTF-8": (text) => Buffer.from(text),
  "CRLF with a BOM": (text) => Buffer.from(`\ufeff${crlf(text)}`),
  "UTF-16LE": (text) => Buffer.from(`\ufeff${crlf(text)}`, "utf16le"),
  "UTF-16BE": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
};

export const fakeToken = () => ["ghp", "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0dF1hJ3"].join("_");
export const isRoot = process.getuid?.() === 0;
