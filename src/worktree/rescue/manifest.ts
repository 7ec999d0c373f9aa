import * as fs from "node:fs";
import { deflateSync, inflateSync } from "node:zlib";
import * as v from "valibot";
import type { Entry } from "../../entry/schema.js";
import { blobId } from "../../git/object-format.js";
import type { Version } from "../../git/status.js";
import { errorCode } from "../../support/errors.js";
import { readIfExists } from "../../support/files.js";
import { tryParseJson } from "../../support/json.js";
import { carriedFor } from "./carried.js";
import { BLOCK, type RescueStore } from "./store.js";

/** A version that was on disk. `oid` is that of its raw bytes, before any of git's filters. */
export interface DiskVersion extends Version {
  size?: number;
  permissions?: number;
}

/** One path of the uncommitted work. Null stands for a version in which the file is absent. */
export interface SavedFile {
  /** The path's bytes as Latin-1, so that any name survives. */
  name: string;
  work: DiskVersion | null;
  /** As it was at HEAD. */
  base: Version | null;
  /** Undefined when no change to it was staged. */
  staged?: Version | null;
}

// A list is a file beside the objects, named by its blob id. Its time is that of the last save that
// needed it. It is what keeps blobs alive, so it is read without git, whose failure would doom them.

const MAX_ATTEMPTS = 4;
const LOCK_WAIT_MS = 5000;

export const listPaths = (store: RescueStore, id: string): [string, string] =>
  store.plainPaths(`${id}.json`);

/**
 * Keeps a list of files, durably, and returns its id. `gather` puts their content in the store, and
 * runs again if a compaction took some of it before the list could protect it.
 */
export async function keepList(
  store: RescueStore,
  gather: () => SavedFile[] | Promise<SavedFile[]>,
): Promise<string> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const content = Buffer.from(JSON.stringify(await gather()));
    const id = blobId(store.repo, content);
    const [path] = listPaths(store, id);
    if (!fs.existsSync(path) || !readListBytes(store, id)?.equals(content)) {
      store.putFile(
        path,
        content.length > 2 * BLOCK ? deflateSync(content, { level: 1 }) : content,
      );
    }
    await store.flush();
    const isListed = await renewList(store, id);
    if (store.keptPromises() && isListed) return id;
  }
  throw new Error("a compaction kept removing them");
}

/** Restarts a list's expiry. False when it is gone. */
export async function renewList(store: RescueStore, id: string): Promise<boolean> {
  const [path] = listPaths(store, id);
  try {
    fs.utimesSync(path, new Date(), new Date());
  } catch (error) {
    if (errorCode(error) !== "ENOENT") throw error;
    return false;
  }
  // A compaction that takes this lock later sees the list. One that holds it now may not have.
  if (fs.existsSync(store.removalLock)) {
    const { withLock } = await import("../../support/lock.js");
    await withLock(store.removalLock, () => undefined, { waitMs: LOCK_WAIT_MS });
  }
  return fs.existsSync(path);
}

/** The files that a checkpoint kept, or came with. Null when it has none, or they have expired. */
export function readManifest(store: RescueStore, entry: Entry): SavedFile[] | null {
  const id = listIdOf(store, entry);
  return id ? readList(store, id) : null;
}

export function listIdOf(store: RescueStore, entry: Entry): string | undefined {
  const own = entry.sharedBy ? undefined : entry.rescue?.manifest;
  const isHere = own && listPaths(store, own).some((path) => fs.existsSync(path));
  return isHere ? own : carriedFor(store.repo, entry)?.manifest;
}

/** A list's JSON, or what there is of a damaged one. */
export function readListBytes(store: RescueStore, id: string): Buffer | null {
  const [path, aside] = listPaths(store, id);
  const bytes = readIfExists(path) ?? readIfExists(aside);
  try {
    return !bytes || bytes.toString("latin1", 0, 1) === "[" ? bytes : inflateSync(bytes);
  } catch {
    return bytes;
  }
}

/** Null when it is gone or damaged. */
export function readList(store: RescueStore, id: string): SavedFile[] | null {
  const content = readListBytes(store, id);
  if (!content || blobId(store.repo, content) !== id) return null;
  const version = v.nullable(
    v.object({
      mode: v.picklist(["100644", "100755", "120000"]),
      oid: v.pipe(v.string(), v.regex(/^[0-9a-f]{40,64}$/)),
      size: v.optional(v.number()),
      permissions: v.optional(v.number()),
    }),
  );
  const name = v.string();
  const schema = v.array(
    v.object({ name, work: version, base: version, staged: v.optional(version) }),
  );
  const files = tryParseJson(content.toString());
  return v.is(schema, files) ? files : null;
}

export function contentIdsOf({ work, staged, base }: SavedFile): string[] {
  return [work, staged, base].flatMap((version) => version?.oid ?? []);
}
