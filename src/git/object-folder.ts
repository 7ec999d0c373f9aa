import * as fs from "node:fs";
import { join } from "node:path";
import { deflateSync, inflateSync } from "node:zlib";
import { syncFolder } from "../support/atomic-write.js";
import { readIfExists } from "../support/files.js";
import { ownerTag } from "../support/owner.js";
import { renameOver } from "../support/rename.js";
import { ObjectReader } from "./object-reader.js";
import { PackIndex } from "./pack-index.js";
import type { Repository } from "./repository.js";
import type { Environment } from "./run.js";

// The user's settings are for their history, and must not split, weaken or unsync our pack.
const PACK_SETTINGS = [
  "core.fsync=pack,pack-metadata",
  "core.bigFileThreshold=512m",
  "pack.compression=-1",
  "pack.indexVersion=2",
  "pack.packSizeLimit=0",
  "pack.writeReverseIndex=false",
];
// One thread leaves the machine to the user. Long chains suit a file that is saved again and again.
const PACK = ["pack-objects", "--quiet", "--delta-base-offset", "--threads=1", "--depth=250"];
const WINDOW = ["--window=10", "--window-memory=128m"];

/** A loose object's file. It is not compressed, since that takes longer than all the rest of a save. */
export function looseObject(type: "blob" | "tree", content: Buffer): Buffer {
  const object = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
  return deflateSync(object, { level: 0, chunkSize: object.length + 2 ** 13 });
}

const namesIn = (folder: string): string[] => (fs.existsSync(folder) ? fs.readdirSync(folder) : []);

/** A git object directory of blobs, apart from the repository's own. */
export class ObjectFolder {
  private readonly env: Environment;
  private readonly packFolder: string;
  private readonly reader: ObjectReader;
  private readonly indexes = new Map<string, PackIndex>();

  constructor(
    private readonly repo: Repository,
    readonly path: string,
  ) {
    this.env = { GIT_OBJECT_DIRECTORY: path, GIT_ALTERNATE_OBJECT_DIRECTORIES: undefined };
    this.packFolder = join(path, "pack");
    this.reader = new ObjectReader(() => ({ cwd: repo.root, env: { ...repo.env, ...this.env } }));
  }

  loosePath(oid: string): string {
    return `${this.path}/${oid.slice(0, 2)}/${oid.slice(2)}`;
  }

  looseIds(): string[] {
    return namesIn(this.path)
      .filter((name) => /^[0-9a-f]{2}$/.test(name))
      .flatMap((start) => namesIn(join(this.path, start)).map((rest) => start + rest))
      .filter((oid) => /^[0-9a-f]{40,64}$/.test(oid));
  }

  /** Null when it is missing, or fails zlib's checksum. `expected` spares inflating a small one. */
  readLoose(oid: string, expected?: Buffer): Buffer | null {
    const file = readIfExists(this.loosePath(oid));
    if (!file) return null;
    if (expected?.length && file.subarray(-4 - expected.length, -4).equals(expected))
      return expected;
    try {
      const object = inflateSync(file, { chunkSize: file.length + 64 });
      return object.subarray(object.indexOf(0) + 1);
    } catch {
      return null;
    }
  }

  /** Null when git cannot read it. */
  async readPacked(oid: string): Promise<Buffer | null> {
    return (await this.reader.read(oid))?.content ?? null;
  }

  /** The packs as they are now. */
  packs(): PackIndex[] {
    const idLength = this.repo.layout.objectFormat === "sha1" ? 20 : 32;
    const packs: PackIndex[] = [];
    for (const name of namesIn(this.packFolder).filter((each) => each.endsWith(".idx"))) {
      const stem = join(this.packFolder, name.slice(0, -".idx".length));
      const index = this.indexes.get(stem) ?? PackIndex.read(stem, idLength);
      // A compaction has just replaced it, and its successor may be missing from our listing.
      if (!index && !namesIn(this.packFolder).includes(name)) return this.packs();
      if (!index) continue;
      this.indexes.set(stem, index);
      packs.push(index);
    }
    return packs;
  }

  /**
   * Writes one durable pack, and returns its path without the extension. Git tries deltas between
   * the objects that have the same label. Only one process may pack at a time.
   */
  async pack(labels: ReadonlyMap<string, string>): Promise<string> {
    // Git would keep a damaged pack that has the name of the new one, so it writes elsewhere.
    const staging = join(this.packFolder, `tmp-${ownerTag()}`);
    fs.mkdirSync(staging, { recursive: true, mode: 0o700 });
    try {
      const input = Array.from(labels, ([oid, label]) => `${oid} ${label}\n`).join("");
      const options = { input, env: this.env, config: PACK_SETTINGS };
      const name = `pack-${await this.repo.git([...PACK, ...WINDOW, join(staging, "pack")], options)}`;
      // A pack counts only once it has an index.
      for (const file of [`${name}.pack`, `${name}.idx`]) {
        fs.chmodSync(join(staging, file), 0o600);
        renameOver(join(staging, file), join(this.packFolder, file));
      }
      syncFolder(this.packFolder);
      return join(this.packFolder, name);
    } finally {
      fs.rmSync(staging, { recursive: true, force: true });
    }
  }

  /** Removes every other pack, and whatever a killed `pack` left. */
  keepOnlyPacks(stems: readonly string[]): void {
    const kept = new Set(stems.flatMap((stem) => [`${stem}.pack`, `${stem}.idx`]));
    // Each index sorts before its pack, so a kill leaves none that promises missing objects.
    for (const path of this.packFiles().sort()) {
      if (!kept.has(path)) fs.rmSync(path, { recursive: true, force: true });
    }
  }

  packFiles(): string[] {
    return namesIn(this.packFolder).map((name) => join(this.packFolder, name));
  }

  /** The bytes that each object takes on disk, after compression and deltas. */
  async diskSizes(): Promise<Map<string, number>> {
    const format = "--batch-check=%(objectname) %(objectsize:disk)";
    const args = ["cat-file", "--batch-all-objects", format];
    const lines = (await this.repo.git(args, { env: this.env })).matchAll(/^(\w+) (\d+)$/gm);
    return new Map(Array.from(lines, ([, oid = "", size]) => [oid, Number(size)]));
  }
}
