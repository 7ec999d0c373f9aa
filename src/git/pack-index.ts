import * as fs from "node:fs";
import { readIfExists } from "../support/files.js";
import { bisect } from "../support/lists.js";

// Version 2 of the format: a header, a count of ids for each first byte, and then the sorted ids.
const FAN_OUT = 8;
const IDS = FAN_OUT + 256 * 4;

/** Says which objects a pack holds, which spares each save a git process. */
export class PackIndex {
  private intact: boolean | undefined;

  private constructor(
    /** The pack's path without its extension. */
    readonly stem: string,
    private readonly bytes: Buffer,
    private readonly idLength: number,
  ) {}

  /** Null when there is no such index. One that was cut short holds nothing. */
  static read(stem: string, idLength: number): PackIndex | null {
    const bytes = readIfExists(`${stem}.idx`);
    if (!bytes) return null;
    const count = bytes.length < IDS ? Infinity : bytes.readUInt32BE(IDS - 4);
    const isWhole = bytes.length >= IDS + count * (idLength + 8) + 2 * idLength;
    return new PackIndex(stem, isWhole ? bytes : Buffer.alloc(IDS), idLength);
  }

  has(oid: string): boolean {
    const place = bisect(0, this.count, (at) => this.idAt(at) < oid);
    return place < this.count && this.idAt(place) === oid;
  }

  ids(): string[] {
    return Array.from({ length: this.count }, (_, at) => this.idAt(at));
  }

  /** False when the pack is missing, was cut short, or was written to after it was indexed. */
  isIntact(): boolean {
    return (this.intact ??= this.matchesPack());
  }

  private matchesPack(): boolean {
    const { stem, bytes, idLength } = this;
    let file: number | undefined;
    try {
      file = fs.openSync(`${stem}.pack`, "r");
      const { size, mtimeMs } = fs.fstatSync(file);
      const checksum = Buffer.alloc(idLength);
      fs.readSync(file, checksum, 0, idLength, size - idLength);
      const isUntouched = mtimeMs <= fs.statSync(`${stem}.idx`).mtimeMs;
      return isUntouched && checksum.equals(bytes.subarray(-2 * idLength, -idLength));
    } catch {
      return false;
    } finally {
      if (file !== undefined) fs.closeSync(file);
    }
  }

  private get count(): number {
    return this.bytes.readUInt32BE(IDS - 4);
  }

  private idAt(at: number): string {
    const start = IDS + at * this.idLength;
    return this.bytes.toString("hex", start, start + this.idLength);
  }
}
