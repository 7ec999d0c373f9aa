import { MAX_INPUT_BYTES } from "../entry/limits.js";
import { UserError } from "../support/errors.js";
import { decodeText, detectEncoding, formatBytes } from "../support/text.js";
import type { Source } from "./plan.js";
import { readRange } from "./source.js";

export interface Line {
  number: number;
  start: number;
  bytes: Buffer;
}

const CHUNK = 2 ** 20;
const UTF_16 = {
  "utf-16le": { bom: [0xff, 0xfe], lineFeed: [10, 0] },
  "utf-16be": { bom: [0xfe, 0xff], lineFeed: [0, 10] },
};

/** The lines of a file of any size and encoding, with offsets to read each again by. */
export class LineFile {
  private readonly bom: Buffer;
  private readonly lineFeed: Buffer;

  constructor(private readonly source: Source) {
    const { encoding } = detectEncoding(readRange(source, 0, 4));
    const wide = encoding === "utf-16le" || encoding === "utf-16be" ? UTF_16[encoding] : undefined;
    this.bom = Buffer.from(wide?.bom ?? []);
    this.lineFeed = Buffer.from(wide?.lineFeed ?? [10]);
  }

  *lines(): Generator<Line> {
    let [number, start] = [1, 0];
    let parts: Buffer[] = [];
    for (let offset = 0, chunk; (chunk = readRange(this.source, offset, CHUNK)).length > 0;) {
      let from = 0;
      for (let end; (end = this.lineEnd(chunk, from)) >= 0; parts = []) {
        const last = chunk.subarray(from, end);
        yield { number: number++, start, bytes: parts[0] ? Buffer.concat([...parts, last]) : last };
        from = end + this.lineFeed.length;
        start = offset + from;
      }
      parts.push(chunk.subarray(from));
      offset += chunk.length;
      if (offset - start > MAX_INPUT_BYTES) throw this.tooLong(number);
    }
    yield { number, start, bytes: Buffer.concat(parts) };
  }

  /** Files that were joined with `cat` have a BOM on later lines too. */
  decode(bytes: Buffer): string {
    const marked = this.bom.length > 0 ? Buffer.concat([this.bom, bytes]) : bytes;
    return decodeText(marked).trim();
  }

  /** In UTF-16, the bytes of a line feed also occur astride two other characters. */
  private lineEnd(chunk: Buffer, from: number): number {
    let at = chunk.indexOf(this.lineFeed, from);
    while (at > 0 && at % this.lineFeed.length !== 0) at = chunk.indexOf(this.lineFeed, at + 1);
    return at;
  }

  private tooLong(number: number): UserError {
    const limit = formatBytes(MAX_INPUT_BYTES);
    return new UserError(`line ${number} of ${this.source.label} is over the limit of ${limit}`, {
      hint: "put each entry on a line of its own",
    });
  }
}
