import { statSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../../git/repository.js";
import { rescueSettings } from "./settings.js";
import { BLOCK, RescueStore } from "./store.js";

/** One file of the store. */
export interface StoredFile {
  oid: string;
  path: string;
  /** What it takes on disk. */
  bytes: number;
  /** For a list, the time of the last save that needed it. */
  time: number;
}

/** What the store holds, at one moment. */
export interface Inventory {
  lists: StoredFile[];
  /** The loose objects, and the first release's plain copies. */
  unpacked: StoredFile[];
  unpackedBytes: number;
  packedBytes: number;
  bytes: number;
}

export interface RescueUsage {
  bytes: number;
  /** `checkpoint.rescueMaxTotal`. */
  limit: number;
  /** How many different sets of files it holds. */
  checkpoints: number;
}

export function rescueUsage(repo: Repository): RescueUsage {
  const { bytes, lists } = inventoryOf(new RescueStore(repo));
  return { bytes, limit: rescueSettings(repo).maxTotal, checkpoints: lists.length };
}

export function inventoryOf(store: RescueStore): Inventory {
  const { objects } = store;
  const lists = listsIn(store);
  const unpacked = [
    ...filesNamed(store, /^([0-9a-f]{40,64})(?:\.expiring)?$/),
    ...objects.looseIds().flatMap((oid) => describe(oid, objects.loosePath(oid))),
  ];
  const unpackedBytes = totalOf(unpacked);
  const packedBytes = totalOf(objects.packFiles().flatMap((path) => describe("", path)));
  const bytes = totalOf(lists) + unpackedBytes + packedBytes;
  return { lists, unpacked, unpackedBytes, packedBytes, bytes };
}

export function listsIn(store: RescueStore): StoredFile[] {
  return filesNamed(store, /^([0-9a-f]{40,64})\.json(?:\.expiring)?$/);
}

function filesNamed(store: RescueStore, pattern: RegExp): StoredFile[] {
  return store.names().flatMap((name) => {
    const oid = pattern.exec(name)?.[1];
    return oid ? describe(oid, join(store.folder, name)) : [];
  });
}

function describe(oid: string, path: string): StoredFile[] {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat) return [];
  return [{ oid, path, bytes: Math.ceil(stat.size / BLOCK) * BLOCK, time: stat.mtimeMs }];
}

const totalOf = (files: StoredFile[]): number => files.reduce((sum, { bytes }) => sum + bytes, 0);
