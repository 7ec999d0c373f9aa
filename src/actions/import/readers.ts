import { looksBinary } from "../../support/binary.js";
import { decodeText } from "../../support/text.js";
import { bundleReader } from "./bundle.js";
import { jsonlReader } from "./jsonl.js";
import type { Reader, Source } from "./plan.js";
import { chatReader } from "./savepoints.js";
import { readRange } from "./source.js";

/** Any text. Only this reader needs remark, so it is loaded when it is used. */
const textReader: Reader = {
  recognises: (_source, head) => !looksBinary(head),
  plan: async (job, source) => (await import("./notes.js")).planText(job, source),
};

/** The kinds of file that `import` reads. Markdown formats are in `NOTE_FORMATS`. */
const READERS: readonly Reader[] = [bundleReader, jsonlReader, chatReader, textReader];

/** The first reader that recognises a file. Undefined for a binary one. */
export async function readerOf(source: Source): Promise<Reader | undefined> {
  const head = decodeText(readRange(source, 0, 2 ** 16)).trimStart();
  for (const reader of READERS) if (await reader.recognises(source, head)) return reader;
  return undefined;
}
