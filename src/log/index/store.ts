import * as fs from "node:fs";
import { join } from "node:path";
import type { Unreadable } from "../../entry/record.js";
import { makeSharedFolder } from "../../git/permissions.js";
import type { Repository } from "../../git/repository.js";
import { writeFileAtomic } from "../../support/atomic-write.js";
import { tryReadText } from "../../support/files.js";
import { withLock } from "../../support/lock.js";
import { ownerIsDead } from "../../support/owner.js";
import { fromCheckedJson, toCheckedJson } from "../checked-json.js";
import { INDEX_FOLDER } from "../side-files.js";
import { Pages } from "./pages.js";
import { checkWhole, holdPages, IndexDamaged, SEGMENT_PREFIX } from "./segment-file.js";
import { visitPages, writeSegment, type SegmentFile } from "./segment-file.js";
import type { Built, Segment } from "./segment.js";
import type { Table } from "./table.js";
import type { Text } from "./text.js";

// On disk the index is immutable segment files and a manifest that names them. Every byte read is
// checked against the manifest, so a damaged file costs a rebuild and never a wrong answer.

export interface UnreadableRecord extends Unreadable {
  ref: string;
  commit: string;
}

export interface Segments {
  tables: Table[];
  entryTexts: Text[];
  amendmentTexts: Text[];
}

export type SegmentKind = keyof Segments;

export interface Index extends Segments {
  /** How far each ref has been read. */
  tips: Record<string, string>;
  /** How many rows were ever added. */
  sequence: number;
  /** The enumerated keys in use. */
  names: string[];
  unreadable: UnreadableRecord[];
  /** The manifest that this grew from. Empty when there was none. */
  manifest: string;
}

interface Listed<Shape = unknown> {
  shape: Shape;
  file: SegmentFile;
}

type Manifest = Omit<Index, SegmentKind | "manifest"> & {
  [Kind in SegmentKind]: Listed<Segments[Kind][number]["shape"]>[];
};

const MANIFEST = "manifest";
const KINDS: SegmentKind[] = ["tables", "entryTexts", "amendmentTexts"];
const loaded = new WeakMap<Repository, Segment<unknown>[]>();

const folderOf = (repo: Repository): string => join(repo.stateDir, INDEX_FOLDER);

export function emptyIndex(manifest = ""): Index {
  const segments = { tables: [], entryTexts: [], amendmentTexts: [] };
  return { ...segments, tips: {}, sequence: 0, names: [], unreadable: [], manifest };
}

const segmentsOf = (index: Segments): Segment<unknown>[] =>
  KINDS.flatMap((kind): Segment<unknown>[] => index[kind]);

const readManifest = (repo: Repository): string =>
  tryReadText(join(folderOf(repo), MANIFEST)) ?? "";

/** The stored index, or an empty one where it is missing, damaged or of another version. */
export function loadIndex(repo: Repository): Index {
  for (let manifest = readManifest(repo); ;) {
    try {
      const listed = fromCheckedJson(manifest) as Manifest | undefined;
      if (!listed) return emptyIndex(manifest);
      const index = {
        ...listed,
        tables: listed.tables.map((each) => open(repo, "tables", each)),
        entryTexts: listed.entryTexts.map((each) => open(repo, "entryTexts", each)),
        amendmentTexts: listed.amendmentTexts.map((each) => open(repo, "amendmentTexts", each)),
        manifest,
      };
      // Text is opened late, and a file that is gone by then would fail whoever needs it.
      const present = new Set(fs.readdirSync(folderOf(repo)));
      if (!segmentsOf(index).every(({ file }) => present.has(file?.name ?? "")))
        throw new IndexDamaged(folderOf(repo));
      loaded.set(repo, index.tables);
      return index;
    } catch {
      // A writer may have merged a segment away since we read the manifest.
      const current = readManifest(repo);
      if (current === manifest) return emptyIndex(manifest);
      manifest = current;
    }
  }
}

function open<Shape>(repo: Repository, kind: SegmentKind, listed: Listed<Shape>): Segment<Shape> {
  const { file } = listed;
  if (kind !== "tables") return { ...listed, pages: visitPages(folderOf(repo), file) };
  const known = loaded.get(repo)?.find((table) => table.file?.name === file.name);
  return { ...listed, pages: known?.pages ?? holdPages(folderOf(repo), file) };
}

/** Copies a segment out of its builder. */
export function inMemory<Shape>({ shape, parts }: Built<Shape>): Segment<Shape> {
  return { shape, pages: Pages.of(Buffer.concat(parts)) };
}

/** Puts a segment in a file. Where that fails, it goes on working from memory. */
export function storeSegment<Shape>(
  repo: Repository,
  kind: SegmentKind,
  built: Built<Shape>,
): Segment<Shape> {
  try {
    makeSharedFolder(repo, folderOf(repo));
    return open(repo, kind, {
      shape: built.shape,
      file: writeSegment(folderOf(repo), built.parts),
    });
  } catch {
    return inMemory(built);
  }
}

/** Makes `index` the stored one, unless another process has stored a different one meanwhile. */
export async function publishIndex(repo: Repository, index: Index): Promise<void> {
  if (segmentsOf(index).some(({ file }) => !file)) return;
  const { tips, sequence, names, unreadable, manifest: previous } = index;
  const lists = KINDS.map((kind) => [
    kind,
    index[kind].map(({ shape, file }) => ({ shape, file })),
  ]);
  const manifest = toCheckedJson({
    tips,
    sequence,
    names,
    unreadable,
    ...Object.fromEntries(lists),
  });
  const replace = (): void => {
    if (readManifest(repo) !== previous) return;
    writeFileAtomic(join(folderOf(repo), MANIFEST), manifest, { durable: false });
    sweepSegments(folderOf(repo), index, previous);
  };
  try {
    await withLock(join(folderOf(repo), "lock"), replace, { waitMs: 0 });
  } catch {
    // Busy, read-only or full: the next command catches up again.
  }
}

/** Removes what the index no longer has, but not what a live process may yet publish. */
function sweepSegments(folder: string, index: Index, previous: string): void {
  const inUse = new Set(segmentsOf(index).map(({ file }) => file?.name));
  for (const name of fs.readdirSync(folder)) {
    if (!name.startsWith(SEGMENT_PREFIX) || inUse.has(name)) continue;
    if (previous.includes(name) || ownerIsDead(name.slice(SEGMENT_PREFIX.length))) {
      fs.unlinkSync(join(folder, name));
    }
  }
}

/** Whether the manifest, if there is one, and every byte that it names can be read. */
export function indexIsSound(repo: Repository): boolean {
  const index = loadIndex(repo);
  try {
    for (const { pages } of segmentsOf(index)) checkWhole(pages);
  } catch (error) {
    if (error instanceof IndexDamaged) return false;
    throw error;
  }
  // An index that cannot be loaded comes back empty, and so does the index of an empty log.
  return index.tables.length > 0 || index.manifest === "" || index.manifest.includes('"tables":[]');
}

/** Deletes the index, and with it the text that it holds. */
export function dropIndex(repo: Repository): void {
  loaded.delete(repo);
  fs.rmSync(folderOf(repo), { recursive: true, force: true, maxRetries: 3 });
}
