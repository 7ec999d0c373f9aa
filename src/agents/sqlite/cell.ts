import { damaged, type Pages } from "./pages.js";

export type Value = string | number | Buffer | null;

const INTEGER_BYTES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0];
const [FLOAT, ZERO, ONE, FIRST_BLOB] = [7, 8, 9, 12];

/** A number, and the offset after it. It is exact from 0 to 2^53, which covers sizes and row ids. */
export function varintAt(bytes: Buffer, start: number): [value: number, next: number] {
  let value = 0;
  for (let at = start; at < start + 8; at++) {
    const byte = bytes.readUInt8(at);
    value = value * 128 + (byte & 0x7f);
    if (byte < 0x80) return [value, at + 1];
  }
  return [value * 256 + bytes.readUInt8(start + 8), start + 9];
}

/** The values of one row or index entry. Each is read when it is asked for, since some are huge. */
export class Cell {
  private readonly local: Buffer;
  private readonly overflow: number = 0;
  private readonly fields: { type: number; start: number; length: number }[] = [];

  /** What does not fit in the page goes on in a chain of others. */
  constructor(
    private readonly pages: Pages,
    page: Buffer,
    start: number,
    private readonly size: number,
    inTable: boolean,
  ) {
    const { usable } = pages;
    const max = inTable ? usable - 35 : Math.floor(((usable - 12) * 64) / 255) - 23;
    const min = Math.floor(((usable - 12) * 32) / 255) - 23;
    const filling = min + ((size - min) % (usable - 4));
    const length = size <= max ? size : filling <= max ? filling : min;
    if (start + length > usable || size > pages.count * pages.size) throw damaged();
    this.local = page.subarray(start, start + length);
    if (length < size) this.overflow = page.readUInt32BE(start + length);
    this.readHeader();
  }

  get count(): number {
    return this.fields.length;
  }

  lengthOf(field: number): number {
    return this.fields[field]?.length ?? 0;
  }

  /** At most `limit` bytes of a field as it is stored. */
  bytesOf(field: number, limit = Infinity): Buffer {
    const { start = 0, length = 0 } = this.fields[field] ?? {};
    return this.slice(start, Math.min(length, limit));
  }

  isText(field: number): boolean {
    const type = this.fields[field]?.type ?? 0;
    return type > FIRST_BLOB && type % 2 === 1;
  }

  /** A column that was added after the row was written is null. */
  valueOf(field: number, limit = Infinity): Value {
    const type = this.fields[field]?.type ?? 0;
    if (type === 0) return null;
    if (type === ZERO || type === ONE) return type - ZERO;
    if (this.isText(field)) return this.bytesOf(field, limit).toString();
    if (type >= FIRST_BLOB) return this.bytesOf(field, limit);
    const bytes = this.bytesOf(field);
    if (type === FLOAT) return bytes.readDoubleBE();
    return bytes.length === 8 ? Number(bytes.readBigInt64BE()) : bytes.readIntBE(0, bytes.length);
  }

  private readHeader(): void {
    const [end, first] = varintAt(this.local, 0);
    // No table has more than 32,767 columns.
    if (end > 100_000) throw damaged();
    const header = this.slice(0, end);
    for (let at = first, start = end, type; at < end;) {
      [type, at] = varintAt(header, at);
      const length = type >= FIRST_BLOB ? Math.floor((type - FIRST_BLOB) / 2) : INTEGER_BYTES[type];
      if (length === undefined || start + length > this.size) throw damaged();
      this.fields.push({ type, start, length });
      start += length;
    }
  }

  private slice(start: number, length: number): Buffer {
    const { local, pages } = this;
    const end = start + length;
    if (end <= local.length) return local.subarray(start, end);
    if (end > this.size) throw damaged();
    const parts = [local.subarray(start)];
    const seen = new Set<number>();
    for (let at = local.length, next = this.overflow; at < end; at += pages.usable - 4) {
      if (seen.has(next)) throw damaged();
      seen.add(next);
      const page = pages.read(next);
      next = page.readUInt32BE(0);
      const part = page.subarray(4 + Math.max(0, start - at), pages.usable);
      if (part.length > 0) parts.push(part);
    }
    return Buffer.concat(parts, length);
  }
}
