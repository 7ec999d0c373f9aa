import { dirname } from "node:path";
import * as v from "valibot";
import { ownAuthorKey } from "../../entry/author-key.js";
import type { Entry } from "../../entry/schema.js";
import { makeSharedFolder } from "../../git/permissions.js";
import type { Repository } from "../../git/repository.js";
import { readCache, writeCache } from "../../stores/cache.js";
import { storePath } from "../../stores/paths.js";
import { writeFileAtomic } from "../../support/atomic-write.js";
import { tryParseJson } from "../../support/json.js";

/** A checkpoint's files that went to or came from another clone. The rescue store has their content. */
export interface Carried {
  /** The name of the remote that has them. Null when they came in a bundle. */
  remote: string | null;
  authorKey: string;
  /** The checkpoint's. */
  id: string;
  /** The commit that they travelled in. */
  commit: string;
  manifest: string;
  bytes: number;
  /** Set once a purge has erased any of them, so that they are neither fetched nor left on the remote. */
  purged?: boolean;
}

const TABLE = "files.json";
const BUNDLED = "bundled";
export const MAX_BUNDLED = 2000;

export function listCarried(repo: Repository): Carried[] {
  const text = readCache(repo, "carried", TABLE);
  if (text === "") return [];
  const hash = v.pipe(v.string(), v.regex(/^[0-9a-f]{40,64}$/));
  const row = v.object({
    remote: v.nullable(v.string()),
    authorKey: v.string(),
    id: v.string(),
    commit: hash,
    manifest: hash,
    bytes: v.number(),
    purged: v.optional(v.boolean()),
  });
  const rows = tryParseJson(text);
  return v.is(v.array(row), rows) ? rows : [];
}

/** The caller must hold the lock on sharing. */
export function writeCarried(repo: Repository, rows: readonly Carried[]): void {
  const path = storePath(repo, "carried", TABLE);
  makeSharedFolder(repo, dirname(path));
  writeFileAtomic(path, JSON.stringify(rows));
}

/** The files that travelled with a checkpoint. Only its own author can have sent them. */
export function carriedFor(repo: Repository, { id, sharedBy, rescue }: Entry): Carried | undefined {
  if (!sharedBy && !rescue?.manifest) return undefined;
  const isAuthors = ({ remote, authorKey }: Carried): boolean =>
    remote === null ? !sharedBy : authorKey === (sharedBy?.authorKey ?? ownAuthorKey(repo));
  return listCarried(repo).findLast((row) => row.id === id && isAuthors(row));
}

/** A bundle's records are copied unchanged, so nothing in them says that they were saved elsewhere. */
export function noteBundled(repo: Repository, ids: readonly string[]): void {
  if (ids.length === 0) return;
  const all = [...readCache(repo, "carried", BUNDLED).split("\n").filter(Boolean), ...ids];
  writeCache(repo, "carried", all.slice(-MAX_BUNDLED).join("\n"), BUNDLED);
}

/** Whether a checkpoint was saved in another clone, so that only carried files can be its own. */
export function isFromElsewhere(repo: Repository, entry: Entry): boolean {
  return !!entry.sharedBy || cameInBundle(repo, entry);
}

export function cameInBundle(repo: Repository, { id, sharedBy }: Entry): boolean {
  return !sharedBy && readCache(repo, "carried", BUNDLED).includes(id);
}
