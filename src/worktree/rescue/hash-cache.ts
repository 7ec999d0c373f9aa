import { existsSync, type Stats } from "node:fs";
import { join } from "node:path";
import { writeFileAtomic } from "../../support/atomic-write.js";
import { readIfExists } from "../../support/files.js";
import { isObject, tryParseJson } from "../../support/json.js";

const MIN_CACHED_BYTES = 128 * 1024;
// File times are coarse, so a file written this recently could change again and look the same.
const SETTLED_MS = 2000;
const MAX_KEPT = 1000;

/** Spares each save from reading large files again. Deleting it loses nothing. */
export class HashCache {
  private readonly path: string;
  private facts: Map<string, unknown> | undefined;
  private changed = false;

  constructor(private readonly folder: string) {
    this.path = join(folder, "hashes");
  }

  /** The blob id of a file that has not been touched since it was last read. */
  idOf(stat: Stats): string | undefined {
    const oid = stat.size < MIN_CACHED_BYTES ? undefined : this.load().get(stampOf(stat));
    return typeof oid === "string" && /^[0-9a-f]{40,64}$/.test(oid) ? oid : undefined;
  }

  rememberId(stat: Stats, oid: string): void {
    const settled = Date.now() - Math.max(stat.ctimeMs, stat.mtimeMs) > SETTLED_MS;
    if (stat.size >= MIN_CACHED_BYTES && settled) this.remember(stampOf(stat), oid);
  }

  /** The size of a blob that an earlier save found too large, or 0. */
  sizeOf(oid: string): number {
    return Number(this.load().get(oid) ?? 0);
  }

  remember(name: string, fact: string | number): void {
    this.changed ||= this.load().get(name) !== fact;
    this.load().set(name, fact);
  }

  save(): void {
    if (!this.changed || !existsSync(this.folder)) return;
    const latest = Object.fromEntries([...this.load()].slice(-MAX_KEPT));
    writeFileAtomic(this.path, JSON.stringify(latest), { mode: 0o600, durable: false });
  }

  private load(): Map<string, unknown> {
    if (this.facts) return this.facts;
    const stored = tryParseJson(readIfExists(this.path)?.toString() ?? "{}");
    return (this.facts = new Map(isObject(stored) ? Object.entries(stored) : []));
  }
}

const stampOf = ({ dev, ino, size, mtimeMs, ctimeMs }: Stats): string =>
  [dev, ino, size, mtimeMs, ctimeMs].join(" ");
