import * as fs from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import type { Unreadable } from "../../entry/record.js";
import { makeSharedFolder } from "../../git/permissions.js";
import type { Repository } from "../../git/repository.js";
import { writeFileAtomic } from "../../support/files.js";
import { withLock } from "../../support/lock.js";
import { ownerIsDead, ownerTag } from "../../support/owner.js";
import { INDEX_VERSION } from "../keys.js";
import { Segment, tableSize, type SegmentShape } from "./segment.js";

// On disk the index is immutable segment files and a manifest that names them. Every byte read is
// checked against the manifest, so a damaged file costs a rebuild and never a wrong answer.

export interface UnreadableRecord extends Unreadable {
  ref: string;
  commit: string;
}

export interface Index {
  /** How far each ref has been read. */
  tips: Record<string, string>;
  segments: Segment[];
  /** How many rows were ever added. */
  sequence: number;
  /** The enumerated keys in use. */
  names: string[];
  unreadable: UnreadableRecord[];
  /** The manifest that this grew from. Empty when there was none. */
  manifest: string;
}

interface SegmentFile extends SegmentShape {
  name: string;
  tableCheck: number;
  textCheck: number;
}

type Manifest = Omit<Index, "segments" | "manifest"> & { files: SegmentFile[] };

export class IndexDamaged extends Error {}

const MANIFEST = "manifest";
const SEGMENT = "segment-";
const files = new WeakMap<Segment, SegmentFile>();
const loaded = new WeakMap<Repository, Segment[]>();

const folderOf = (repo: Repository): string => join(repo.stateDir, "index");
const seal = (json: string): string => `${INDEX_VERSION} ${crc32(json)}\n${json}`;

export function emptyIndex(manifest = ""): Index {
  return { tips: {}, segments: [], sequence: 0, names: [], unreadable: [], manifest };
}

function readManifest(repo: Repository): string {
  try {
    return fs.readFileSync(join(folderOf(repo), MANIFEST), "utf8");
  } catch {
    return "";
  }
}

/** The stored index, or an empty one where it is missing, damaged or of another version. */
export function loadIndex(repo: Repository): Index {
  for (let manifest = readManifest(repo); ;) {
    const json = manifest.slice(manifest.indexOf("\n") + 1);
    if (manifest !== seal(json)) return emptyIndex(manifest);
    try {
      const { files: listed, ...rest } = JSON.parse(json) as Manifest;
      const segments = listed.map((file) => loadSegment(repo, file));
      loaded.set(repo, segments);
      return { ...rest, segments, manifest };
    } catch {
      // A writer may have merged a segment away since we read the manifest.
      const current = readManifest(repo);
      if (current === manifest) return emptyIndex(manifest);
      manifest = current;
    }
  }
}

function loadSegment(repo: Repository, file: SegmentFile): Segment {
  const known = loaded.get(repo)?.find((segment) => files.get(segment)?.name === file.name);
  if (known) return known;
  const table = readChecked(join(folderOf(repo), file.name), 0, tableSize(file), file.tableCheck);
  return attach(repo, new Segment(file, table, () => Buffer.alloc(0)), file);
}

/** From now on the segment reads its text from the file instead of holding it. */
function attach(repo: Repository, segment: Segment, file: SegmentFile): Segment {
  const path = join(folderOf(repo), file.name);
  segment.readText = (spare) =>
    readChecked(path, tableSize(file), segment.textSize, file.textCheck, spare);
  files.set(segment, file);
  return segment;
}

function readChecked(
  path: string,
  start: number,
  size: number,
  check: number,
  spare?: Buffer,
): Buffer {
  const bytes =
    spare && spare.length >= size ? spare.subarray(0, size) : Buffer.allocUnsafeSlow(size);
  try {
    const file = fs.openSync(path, "r");
    try {
      if (fs.readSync(file, bytes, 0, size, start) === size && crc32(bytes) === check) return bytes;
    } finally {
      fs.closeSync(file);
    }
  } catch (cause) {
    throw new IndexDamaged(path, { cause });
  }
  throw new IndexDamaged(path);
}

/** Writes a segment's file. Where that fails, the segment goes on working from memory. */
export function storeSegment(repo: Repository, segment: Segment): Segment {
  const name = SEGMENT + ownerTag();
  const path = join(folderOf(repo), name);
  const text = segment.readText();
  try {
    makeSharedFolder(repo, folderOf(repo));
    fs.writeFileSync(path, segment.table);
    fs.appendFileSync(path, text);
  } catch {
    if (fs.existsSync(path)) fs.rmSync(path);
    return segment;
  }
  const checks = { tableCheck: crc32(segment.table), textCheck: crc32(text) };
  return attach(repo, segment, { ...segment.shape, name, ...checks });
}

/** Makes `index` the stored one, unless another process has stored a different one meanwhile. */
export async function publishIndex(repo: Repository, index: Index): Promise<void> {
  const { segments, manifest: previous, ...rest } = index;
  const listed = segments.flatMap((segment) => files.get(segment) ?? []);
  if (listed.length < segments.length) return;
  const manifest = seal(JSON.stringify({ ...rest, files: listed } satisfies Manifest));
  const replace = (): void => {
    if (readManifest(repo) !== previous) return;
    writeFileAtomic(join(folderOf(repo), MANIFEST), manifest, { durable: false });
    sweepSegments(folderOf(repo), manifest, previous);
  };
  try {
    await withLock(join(folderOf(repo), "lock"), replace, { waitMs: 0 });
  } catch {
    // Busy, read-only or full: the next command catches up again.
  }
}

/** Removes what the manifest no longer names, but not what a live process may yet publish. */
function sweepSegments(folder: string, manifest: string, previous: string): void {
  for (const name of fs.readdirSync(folder)) {
    if (!name.startsWith(SEGMENT) || manifest.includes(name)) continue;
    if (previous.includes(name) || ownerIsDead(name.slice(SEGMENT.length))) {
      fs.unlinkSync(join(folder, name));
    }
  }
}

/** Deletes the index, and with it the text that it holds. */
export function dropIndex(repo: Repository): void {
  loaded.delete(repo);
  fs.rmSync(folderOf(repo), { recursive: true, force: true, maxRetries: 3 });
}
