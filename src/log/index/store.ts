import * as fs from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import type { Unreadable } from "../../entry/record.js";
import { makeSharedFolder } from "../../git/permissions.js";
import type { Repository } from "../../git/repository.js";
import { writeFileAtomic } from "../../support/atomic-write.js";
import { tryReadText } from "../../support/files.js";
import { withLock } from "../../support/lock.js";
import { ownerIsDead } from "../../support/owner.js";
import { INDEX_VERSION } from "../keys.js";
import { INDEX_FOLDER } from "../side-files.js";
import { openSegment, SEGMENT_PREFIX, writeSegment, type SegmentFile } from "./segment-file.js";
import type { Segment } from "./segment.js";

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

type Manifest = Omit<Index, "segments" | "manifest"> & { files: SegmentFile[] };

const MANIFEST = "manifest";
const files = new WeakMap<Segment, SegmentFile>();
const loaded = new WeakMap<Repository, Segment[]>();

const folderOf = (repo: Repository): string => join(repo.stateDir, INDEX_FOLDER);
const withChecksum = (json: string): string => `${INDEX_VERSION} ${crc32(json)}\n${json}`;

export function emptyIndex(manifest = ""): Index {
  return { tips: {}, segments: [], sequence: 0, names: [], unreadable: [], manifest };
}

const readManifest = (repo: Repository): string =>
  tryReadText(join(folderOf(repo), MANIFEST)) ?? "";

/** The stored index, or an empty one where it is missing, damaged or of another version. */
export function loadIndex(repo: Repository): Index {
  for (let manifest = readManifest(repo); ;) {
    const json = manifest.slice(manifest.indexOf("\n") + 1);
    if (manifest !== withChecksum(json)) return emptyIndex(manifest);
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
  const segment = openSegment(folderOf(repo), file);
  files.set(segment, file);
  return segment;
}

/** Moves a segment from memory to a file. Where that fails, it goes on working from memory. */
export function storeSegment(repo: Repository, segment: Segment): Segment {
  try {
    makeSharedFolder(repo, folderOf(repo));
    return loadSegment(repo, writeSegment(folderOf(repo), segment));
  } catch {
    return segment;
  }
}

/** Makes `index` the stored one, unless another process has stored a different one meanwhile. */
export async function publishIndex(repo: Repository, index: Index): Promise<void> {
  const { segments, manifest: previous, ...rest } = index;
  const listed = segments.flatMap((segment) => files.get(segment) ?? []);
  if (listed.length < segments.length) return;
  const manifest = withChecksum(JSON.stringify({ ...rest, files: listed } satisfies Manifest));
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
    if (!name.startsWith(SEGMENT_PREFIX) || manifest.includes(name)) continue;
    if (previous.includes(name) || ownerIsDead(name.slice(SEGMENT_PREFIX.length))) {
      fs.unlinkSync(join(folder, name));
    }
  }
}

/** Deletes the index, and with it the text that it holds. */
export function dropIndex(repo: Repository): void {
  loaded.delete(repo);
  fs.rmSync(folderOf(repo), { recursive: true, force: true, maxRetries: 3 });
}
