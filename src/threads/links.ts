import type { Entry, Link } from "../entry/schema.js";
import type { KeyFilter } from "../log/index/lookup.js";
import { key } from "../log/keys.js";
import type { Log } from "../log/log.js";
import type { Stored } from "../log/replay.js";
import { collect } from "../support/lists.js";

/** The records that tie checkpoints to commits, newest first. */
export function findLinks(log: Log, filter: KeyFilter): Promise<Stored<Link>[]> {
  const keys = [key.kind("link"), ...(filter.keys ?? [])];
  return collect(log.records.find({ ...filter, keys }, 256)) as Promise<Stored<Link>[]>;
}

/** A pulled link is trusted only about its own author's checkpoints. Ours may name anyone's. */
export function vouchesFor(log: Log, { origin }: Stored<Link>, entry: Entry): boolean {
  return !origin || origin.authorKey === (entry.sharedBy?.authorKey ?? log.ownKey);
}
