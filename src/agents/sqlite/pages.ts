import * as fs from "node:fs";

const MAGIC = "SQLite format 3\0";
const HEADER_BYTES = 100;
const UTF_8 = 1;
const MAX_RECENT_BYTES = 2 ** 20;

const WAL = { headerBytes: 32, frameHeaderBytes: 24, magic: 0x377f0682, framesPerRead: 64 };

export const isSqlite = (head: Buffer): boolean => head.toString("latin1", 0, 16) === MAGIC;

/**
 * The pages of a SQLite database as of its last commit, which may be only in the write-ahead log.
 * No file is written or locked, so the owner cannot be disturbed, and `isCurrent` says afterwards
 * whether it got in our way. The format is described at https://sqlite.org/fileformat2.html.
 */
export class Pages {
  readonly size: number;
  /** The bytes of a page that hold data. */
  readonly usable: number;
  count: number;
  /** Where the log has the latest committed copy of each page. */
  private readonly logged = new Map<number, number>();
  /** Every search goes through the same few pages at the top of a tree. */
  private readonly recent = new Map<number, Buffer>();
  private readonly stamp: string;

  constructor(
    private readonly file: number,
    private readonly log: number | undefined,
  ) {
    this.stamp = this.stampNow();
    const first = readAt(file, 0, HEADER_BYTES);
    if (!isSqlite(first)) throw new Error("it is not a SQLite database");
    this.size = first.readUInt16BE(16) === 1 ? 65_536 : first.readUInt16BE(16);
    if (this.size < 512 || (this.size & (this.size - 1)) !== 0) throw damaged();
    this.count = Math.floor(fs.fstatSync(file).size / this.size);
    if (log !== undefined) this.replay(log);
    const header = this.read(1);
    this.usable = this.size - header.readUInt8(20);
    if (header.readUInt32BE(56) > UTF_8) throw new Error("its text is not UTF-8");
  }

  read(page: number): Buffer {
    const bytes = this.recent.get(page) ?? this.load(page);
    if (this.recent.size * this.size > MAX_RECENT_BYTES) this.recent.clear();
    this.recent.set(page, bytes);
    return bytes;
  }

  private load(page: number): Buffer {
    if (page < 1 || page > this.count) throw damaged();
    const offset = this.logged.get(page);
    const bytes =
      offset === undefined || this.log === undefined
        ? readAt(this.file, (page - 1) * this.size, this.size)
        : readAt(this.log, offset, this.size);
    if (bytes.length < this.size) throw damaged();
    return bytes;
  }

  /** A commit only adds to the log. A checkpoint, or a restart of the log, overwrites what we read. */
  isCurrent(): boolean {
    return this.stamp === this.stampNow();
  }

  private stampNow(): string {
    const { mtimeMs, size } = fs.fstatSync(this.file);
    const log = this.log === undefined ? "" : readAt(this.log, 0, WAL.headerBytes).toString("hex");
    return `${mtimeMs} ${size} ${log}`;
  }

  /** The log ends at the first frame that is torn, or left from before its last restart. */
  private replay(log: number): void {
    const header = readAt(log, 0, WAL.headerBytes);
    if (header.length < WAL.headerBytes || (header.readUInt32BE(0) & ~1) !== WAL.magic) return;
    const sum = new Checksum((header.readUInt32BE(0) & 1) === 0);
    if (header.readUInt32BE(8) !== this.size || !sum.add(header, 0, 24).isAt(header, 24)) return;
    const frameBytes = WAL.frameHeaderBytes + this.size;
    const block = Buffer.allocUnsafe(frameBytes * WAL.framesPerRead);
    const uncommitted = new Map<number, number>();
    for (let start = WAL.headerBytes, length = block.length; length === block.length;) {
      length = fs.readSync(log, block, 0, block.length, start);
      for (let at = 0; at + frameBytes <= length; at += frameBytes) {
        if (block.compare(header, 16, 24, at + 8, at + 16) !== 0) return;
        sum.add(block, at, at + 8).add(block, at + WAL.frameHeaderBytes, at + frameBytes);
        if (!sum.isAt(block, at + 16)) return;
        uncommitted.set(block.readUInt32BE(at), start + at + WAL.frameHeaderBytes);
        const countAfterCommit = block.readUInt32BE(at + 4);
        if (countAfterCommit === 0) continue;
        for (const [page, offset] of uncommitted) this.logged.set(page, offset);
        uncommitted.clear();
        this.count = countAfterCommit;
      }
      start += length;
    }
  }
}

/** It runs on from the log's header through every frame. */
class Checksum {
  private first = 0;
  private second = 0;

  constructor(private readonly littleEndian: boolean) {}

  add(bytes: Buffer, start: number, end: number): this {
    const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    let { first, second } = this;
    for (let at = start; at < end; at += 8) {
      first = (first + words.getInt32(at, this.littleEndian) + second) | 0;
      second = (second + words.getInt32(at + 4, this.littleEndian) + first) | 0;
    }
    [this.first, this.second] = [first, second];
    return this;
  }

  isAt(bytes: Buffer, at: number): boolean {
    return bytes.readInt32BE(at) === this.first && bytes.readInt32BE(at + 4) === this.second;
  }
}

export const damaged = (): RangeError => new RangeError("the database is damaged");

function readAt(file: number, start: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, fs.readSync(file, bytes, 0, length, start));
}
