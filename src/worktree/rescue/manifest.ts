import * as v from "valibot";
import type { Entry } from "../../entry/schema.js";
import { blobId } from "../../git/object-format.js";
import type { Repository } from "../../git/repository.js";
import type { Version } from "../../git/status.js";
import { tryParseJson } from "../../support/json.js";
import { carriedFor } from "./carried.js";
import { MANIFEST, type RescueStore } from "./store.js";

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

export function putManifest(repo: Repository, store: RescueStore, files: SavedFile[]): string {
  const content = Buffer.from(JSON.stringify(files));
  const oid = blobId(repo, content);
  store.put(oid + MANIFEST, content);
  return oid;
}

/** The files that a checkpoint kept, or came with. Null when it has none, or they have expired. */
export function readManifest(store: RescueStore, entry: Entry): SavedFile[] | null {
  const own = entry.sharedBy ? null : readList(store, entry.rescue?.manifest);
  return own ?? readList(store, carriedFor(store.repo, entry)?.manifest);
}

export function readList(store: RescueStore, id: string | undefined): SavedFile[] | null {
  const content = id ? store.read(id + MANIFEST) : null;
  if (!content) return null;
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
