import { statSync } from "node:fs";
import { MAX_INPUT_BYTES } from "../../entry/limits.js";
import { UserError } from "../../support/errors.js";
import type { Reporter } from "../../support/reporter.js";
import { decodeText, detectEncoding, formatBytes } from "../../support/text.js";
import type { Source } from "./plan.js";
import { readRange } from "./source.js";

const CHUNK = 2 ** 20;
const UTF_16 = {
  "utf-16le": { bom: [0xff, 0xfe], lineFeed: [10, 0] },
  "utf-16be": { bom: [0xfe, 0xff], lineFeed: [0, 10] },
};

/** The trimmed lines of a file of any size and encoding, each with its number. */
export function* linesOf(source: Source, reporter: Reporter): Generator<[number, string]> {
  const { encoding } = detectEncoding(readRange(source, 0, 4));
  const wide = encoding === "utf-16le" || encoding === "utf-16be" ? UTF_16[encoding] : undefined;
  const [bom, lineFeed] = [Buffer.from(wide?.bom ?? []), Buffer.from(wide?.lineFeed ?? [10])];
  const total = Math.ceil(statSync(source.path).size / 1024);
  // Trimming also removes the BOM that a later line has where files were joined.
  const decode = (parts: Buffer[]): string => decodeText(Buffer.concat([bom, ...parts])).trim();
  let [number, lineStart] = [1, 0];
  let parts: Buffer[] = [];
  for (let offset = 0, chunk; (chunk = readRange(source, offset, CHUNK)).length > 0;) {
    let from = 0;
    for (let end; (end = indexOfLineFeed(chunk, lineFeed, from)) >= 0; parts = []) {
      yield [number++, decode([...parts, chunk.subarray(from, end)])];
      from = end + lineFeed.length;
      lineStart = offset + from;
    }
    parts.push(chunk.subarray(from));
    offset += chunk.length;
    reporter.progress("Checking entries, in KiB", Math.ceil(offset / 1024), total);
    if (offset - lineStart <= MAX_INPUT_BYTES) continue;
    const limit = formatBytes(MAX_INPUT_BYTES);
    throw new UserError(`line ${number} of ${source.label} is over the limit of ${limit}`, {
      hint: "put each entry on a line of its own",
    });
  }
  yield [number, decode(parts)];
}

/** In UTF-16, the bytes of a line feed also occur astride two other characters. */
function indexOfLineFeed(chunk: Buffer, lineFeed: Buffer, from: number): number {
  let at = chunk.indexOf(lineFeed, from);
  while (at > 0 && at % lineFeed.length !== 0) at = chunk.indexOf(lineFeed, at + 1);
  return at;
}
