import * as fs from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { UserError } from "../../support/errors.js";
import { tryUnlink } from "../../support/files.js";
import { countOf } from "../../support/lists.js";
import { ownerTag } from "../../support/owner.js";
import { PAGE, Pages, type LoadPages } from "./pages.js";

// A file is a segment's bytes, and then a CRC-32 for each page of them.

export const SEGMENT_PREFIX = "segment-";
// A smaller table is read whole, which spares holding its file open.
const PAGED_FROM = 16 * PAGE;

/** What the manifest says of a segment's file. */
export interface SegmentFile {
  name: string;
  size: number;
  /** The CRC-32 of the pages' own. */
  check: number;
  /** The file's size and change time when it was last known to be whole. */
  stamp: string;
}

export class IndexDamaged extends UserError {
  constructor(path: string) {
    super(`the cache file '${path}' is damaged`, { hint: "run the command again to rebuild it" });
  }
}

const stampOf = ({ size, ctimeMs }: fs.Stats): string => `${size} ${ctimeMs}`;
const checksSize = (size: number): number => Math.ceil(size / PAGE) * 4;
const openFiles = new FinalizationRegistry<number>((descriptor) => fs.closeSync(descriptor));

export function writeSegment(folder: string, parts: readonly Buffer[]): SegmentFile {
  const name = SEGMENT_PREFIX + ownerTag();
  const checks = Buffer.alloc(checksSize(parts.reduce((sum, { length }) => sum + length, 0)));
  let size = 0;
  for (const part of parts) {
    for (let at = 0; at < part.length;) {
      const piece = part.subarray(at, at + PAGE - (size % PAGE));
      const check = Math.floor(size / PAGE) * 4;
      checks.writeUInt32LE(crc32(piece, checks.readUInt32LE(check)), check);
      [at, size] = [at + piece.length, size + piece.length];
    }
  }
  const descriptor = fs.openSync(join(folder, name), "w");
  try {
    for (const part of [...parts, checks]) fs.writeFileSync(descriptor, part);
    return { name, size, check: crc32(checks), stamp: stampOf(fs.fstatSync(descriptor)) };
  } catch (error) {
    tryUnlink(join(folder, name));
    throw error;
  } finally {
    fs.closeSync(descriptor);
  }
}

/**
 * For a table, which must last as long as the command. A large one's file stays open, in case a
 * writer merges it away. One that was touched since it was written is checked whole, right now.
 */
export function holdPages(folder: string, file: SegmentFile): Pages {
  const path = join(folder, file.name);
  const descriptor = fs.openSync(path, "r");
  let isHeld = false;
  try {
    const load = checkedReader(path, file, descriptor);
    const stamp = stampOf(fs.fstatSync(descriptor));
    const isSmall = file.size < PAGED_FROM;
    const pages = isSmall ? Pages.of(load(0, file.size)) : new Pages(file.size, load);
    if (stamp !== file.stamp) checkWhole(pages);
    file.stamp = stamp;
    if (!isSmall) openFiles.register(load, descriptor);
    isHeld = !isSmall;
    return pages;
  } finally {
    if (!isHeld) fs.closeSync(descriptor);
  }
}

/** For text, which few commands read. Its file is opened for each read. */
export function visitPages(folder: string, file: SegmentFile): Pages {
  return new Pages(file.size, checkedReader(join(folder, file.name), file));
}

/** Reading a page checks it. */
export function checkWhole(pages: Pages): void {
  countOf(pages.parts());
}

function checkedReader(path: string, file: SegmentFile, descriptor?: number): LoadPages {
  let checks: Buffer | undefined;
  const fail = (): never => {
    // Without its file, the index is built again.
    tryUnlink(path);
    throw new IndexDamaged(path);
  };
  return (start, end, spare) => {
    if (!checks) {
      const read = Buffer.allocUnsafe(checksSize(file.size));
      if (!readAt(descriptor ?? path, read, file.size) || crc32(read) !== file.check) fail();
      checks = read;
    }
    const fits = spare !== undefined && spare.length >= end - start;
    const bytes = fits ? spare.subarray(0, end - start) : Buffer.allocUnsafeSlow(end - start);
    if (!readAt(descriptor ?? path, bytes, start)) fail();
    for (let at = 0; at < bytes.length; at += PAGE) {
      const check = checks.readUInt32LE(((start + at) / PAGE) * 4);
      if (crc32(bytes.subarray(at, at + PAGE)) !== check) fail();
    }
    return bytes;
  };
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
