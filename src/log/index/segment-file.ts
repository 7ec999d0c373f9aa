import * as fs from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { UserError } from "../../support/errors.js";
import { tryUnlink } from "../../support/files.js";
import { ownerTag } from "../../support/owner.js";
import { Segment, tableSize, type SegmentShape } from "./segment.js";

export const SEGMENT_PREFIX = "segment-";
const PAGE = 4096;
// A smaller table is read whole, which spares holding its file open.
const PAGED_FROM = 16 * PAGE;

/** What the manifest says of a segment's file. */
export interface SegmentFile extends SegmentShape {
  name: string;
  /** The file's size and change time when it was last known to be whole. */
  stamp: string;
  /** A CRC-32 for each page of the table, in base64. */
  pageChecks: string;
  textCheck: number;
}

export class IndexDamaged extends UserError {
  constructor(path: string) {
    super(`the cache file '${path}' is damaged`, { hint: "run the command again to rebuild it" });
  }
}

const stampOf = ({ size, ctimeMs }: fs.Stats): string => `${size} ${ctimeMs}`;
const openFiles = new FinalizationRegistry<number>((descriptor) => fs.closeSync(descriptor));

export function writeSegment(folder: string, { shape, backing }: Segment): SegmentFile {
  const name = SEGMENT_PREFIX + ownerTag();
  const { table } = backing;
  const text = backing.readText();
  const checks = Buffer.alloc(Math.ceil(table.length / PAGE) * 4);
  for (let page = 0; page * PAGE < table.length; page++) {
    checks.writeUInt32BE(crc32(table.subarray(page * PAGE, (page + 1) * PAGE)), page * 4);
  }
  try {
    fs.writeFileSync(join(folder, name), table);
    fs.appendFileSync(join(folder, name), text);
  } catch (error) {
    fs.rmSync(join(folder, name), { force: true });
    throw error;
  }
  const stamp = stampOf(fs.statSync(join(folder, name)));
  return { ...shape, name, stamp, pageChecks: checks.toString("base64"), textCheck: crc32(text) };
}

/**
 * A large table is read a page at a time, as lookups need it, so its file stays open in case a
 * writer merges it away. One that was touched since it was written is checked whole, right now.
 */
export function openSegment(folder: string, file: SegmentFile): Segment {
  const path = join(folder, file.name);
  const table = Buffer.allocUnsafeSlow(tableSize(file));
  const checks = Buffer.from(file.pageChecks, "base64");
  const present = new Uint8Array(checks.length / 4);
  let descriptor: number | undefined = fs.openSync(path, "r");
  const read = (into: Buffer, start: number, check: number): Buffer => {
    if (readAt(descriptor ?? path, into, start) && crc32(into) === check) return into;
    // Without its file, the next command builds the index again.
    tryUnlink(path);
    throw new IndexDamaged(path);
  };
  const need = (start: number, end: number): void => {
    for (let page = Math.floor(start / PAGE); page * PAGE < end; page++) {
      if (present[page]) continue;
      read(
        table.subarray(page * PAGE, (page + 1) * PAGE),
        page * PAGE,
        checks.readUInt32BE(page * 4),
      );
      present[page] = 1;
    }
  };
  const readText = (spare = Buffer.allocUnsafeSlow(file.textBytes)): Buffer =>
    read(spare.subarray(0, file.textBytes), table.length, file.textCheck);
  let paged = false;
  try {
    const stamp = stampOf(fs.fstatSync(descriptor));
    paged = table.length >= PAGED_FROM && stamp === file.stamp;
    if (!paged) need(0, table.length);
    file.stamp = stamp;
  } finally {
    if (paged) openFiles.register(read, descriptor);
    else {
      fs.closeSync(descriptor);
      descriptor = undefined;
    }
  }
  return new Segment(file, { table, need, readText });
}

function readAt(source: number | string, into: Buffer, start: number): boolean {
  let descriptor: number | undefined;
  try {
    descriptor = typeof source === "number" ? source : fs.openSync(source, "r");
    return fs.readSync(descriptor, into, 0, into.length, start) === into.length;
  } catch {
    return false;
  } finally {
    if (descriptor !== undefined && descriptor !== source) fs.closeSync(descriptor);
  }
}
