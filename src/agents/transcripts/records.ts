import { isUtf8 } from "node:buffer";
import { isObject, tryParseJson } from "../../support/json.js";
import { decodeText } from "../../support/text.js";
import type { PlainText } from "../dialogue/format.js";
import type { Json } from "../dialogue/types.js";
import { peek, type Chunks } from "./bytes.js";
import { loadFormats } from "./formats.js";
import { garbageLimiter } from "./garbage.js";
import { DocumentSplitter, lineSplitter } from "./split.js";

export type Layout = "lines" | "document" | PlainText;

export async function layoutOf(head: Buffer): Promise<Layout> {
  const text = head.toString("latin1", 0, 4096).trimStart();
  const plain = (await loadFormats()).find(({ plainText }) => plainText?.opening.test(text));
  if (plain?.plainText) return plain.plainText;
  const isDocument = /^(?:\[\s*[{\]]|\{[ \t\r]*\n|\{[^{[\n]*"(?:messages|conversations)"\s*:\s*\[)/;
  return isDocument.test(text) ? "document" : "lines";
}

export interface RecordOptions {
  /** The most bytes in one record. */
  limit: number;
  layout?: Layout;
  /** Spares the cost of decoding the records that it refuses. */
  wanted?: (bytes: Buffer) => boolean;
  onOversized?: () => void;
  /** Called for a record that was written to its end and is not JSON. */
  onBroken?: () => void;
  /** Called when a document stops in the middle of a record. */
  onCutShort?: () => void;
}

export interface Numbered {
  record: Json;
  /** Undefined inside a JSON document. */
  line?: number;
}

/**
 * The JSON objects of a file, a chunk's worth at a time. Anything else is passed over, as a
 * half-written last line must be.
 */
export async function* readRecords(
  source: Chunks,
  options: RecordOptions,
): AsyncGenerator<Iterable<Numbered>> {
  const [head, chunks] = await peek(source);
  const { limit, wanted, onOversized, onBroken, onCutShort } = options;
  const layout = options.layout ?? (await layoutOf(head));
  const splitter = layout === "document" ? new DocumentSplitter(limit) : lineSplitter(limit);
  const plain = typeof layout === "string" ? undefined : layout.parser();
  let line = 0;
  function* decode(pieces: Iterable<Buffer | null>, onInvalid?: () => void): Generator<Numbered> {
    for (const bytes of pieces) {
      line++;
      if (!bytes) onOversized?.();
      if (!bytes || (!plain && (bytes.length < 2 || wanted?.(bytes) === false))) continue;
      const kept = layout === "lines" && !wanted ? withoutLongOutput(bytes) : bytes;
      const text = isUtf8(kept) ? kept.toString() : decodeText(kept);
      const record = plain ? plain.take(text.replace(/\r$/, "")) : parseObject(text, onInvalid);
      if (record) yield { record, line: layout === "lines" ? line : undefined };
    }
  }
  const limitGarbage = garbageLimiter();
  for await (const chunk of chunks) {
    yield decode(splitter.take(chunk), onBroken);
    await limitGarbage(chunk.length);
  }
  const rest = splitter.finish();
  if (layout === "document" && rest?.length !== 0) onCutShort?.();
  yield decode([rest]);
  const last = plain?.finish();
  if (last) yield [{ record: last }];
}

const LONG_OUTPUT = 65_536;
const KEPT_OUTPUT = 12_000;
// Inside a string the quotes would be escaped, so no message can hold this.
const OUTPUT_MARK =
  /"type": ?"(?:tool_result|function_call_output|custom_tool_call_output|tool\.execution_complete)"|"role": ?"toolResult"/;

/** Keeps only the first and last lines of the long strings in a tool's result, which are most of a file. */
function withoutLongOutput(bytes: Buffer): Buffer {
  if (bytes.length < LONG_OUTPUT || !OUTPUT_MARK.test(bytes.toString("latin1", 0, 1024)))
    return bytes;
  const kept: Buffer[] = [];
  let from = 0;
  for (let open = bytes.indexOf(0x22); open >= 0;) {
    const close = closingQuote(bytes, open);
    if (close - open > LONG_OUTPUT) {
      // A cut just after an escaped line feed splits no escape and no character.
      const start = bytes.subarray(open, open + KEPT_OUTPUT).lastIndexOf("\\n");
      const end = bytes.subarray(close - KEPT_OUTPUT, close).indexOf("\\n");
      kept.push(bytes.subarray(from, start < 0 ? open + 1 : open + start + 2));
      from = end < 0 ? close : close - KEPT_OUTPUT + end + 2;
    }
    open = bytes.indexOf(0x22, close + 1);
  }
  return from === 0 ? bytes : Buffer.concat([...kept, bytes.subarray(from)]);
}

function closingQuote(bytes: Buffer, open: number): number {
  for (let at = open; (at = bytes.indexOf(0x22, at + 1)) >= 0;) {
    let slashes = 0;
    while (bytes[at - 1 - slashes] === 0x5c) slashes++;
    if (slashes % 2 === 0) return at;
  }
  return bytes.length;
}

function parseObject(text: string, onInvalid?: () => void): Json | undefined {
  // A failed parse is slow, and a file of prose would fail on every line.
  const trimmed = text.trim();
  if (!trimmed.startsWith("{") || !trimmed.endsWith("}")) return undefined;
  const value = tryParseJson(trimmed);
  if (isObject(value)) return value;
  onInvalid?.();
  return undefined;
}
