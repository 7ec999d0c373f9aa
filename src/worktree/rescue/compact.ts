import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../../git/repository.js";
import { GitError } from "../../git/run.js";
import { sha256 } from "../../support/hash.js";
import { chunksOf } from "../../support/lists.js";
import { withLock } from "../../support/lock.js";
import { ownerIsDead } from "../../support/owner.js";
import { sweepScratchFolders } from "../../support/workspace.js";
import { SECONDS_IN } from "../../support/time.js";
import { listCarried } from "./carried.js";
import { expiredLists, listsPastLimit, withoutBackdated } from "./expire.js";
import { contentIdsOf, readList } from "./manifest.js";
import { rescueSettings } from "./settings.js";
import { removeIfExists, RescueStore, UNFINISHED } from "./store.js";
import { recordSize, WORTH_PACKING } from "./tally.js";
import { inventoryOf, listsIn, type Inventory, type StoredFile } from "./usage.js";

const WAIT_MS = 20 * 60_000;

export interface CompactOptions {
  /** Blobs to remove even though a list names them. */
  erase?: ReadonlySet<string>;
  /** How long to wait for another compaction. */
  waitMs?: number;
}

/**
 * Drops the lists that have expired or do not fit, removes the content that no list names, and
 * packs the rest. Saves may run beside it, and a kill at any point loses nothing.
 */
export async function compactStore(repo: Repository, options: CompactOptions = {}): Promise<void> {
  sweepScratchFolders();
  const store = new RescueStore(repo);
  if (!existsSync(`${store.folder}/.`)) return;
  const { erase = new Set<string>(), waitMs = WAIT_MS } = options;
  const compaction = new Compaction(store, erase);
  await withLock(join(store.folder, "compacting.lock"), () => compaction.run(), { waitMs });
}

/** The files that killed saves left half written. */
export function abandonedFiles(store: RescueStore): string[] {
  const isOld = (path: string): boolean =>
    Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > SECONDS_IN.day * 1000;
  return store.names().flatMap((name) => {
    const path = join(store.folder, name);
    if (!name.startsWith(UNFINISHED)) return [];
    return ownerIsDead(name.slice(UNFINISHED.length)) || isOld(path) ? path : [];
  });
}

class Compaction {
  /** The blobs that each list names, once it has been read. */
  private readonly named = new Map<string, string[]>();
  /** For each blob, a word that is the same for the other versions of its file. */
  private readonly labels = new Map<string, string>();

  constructor(
    private readonly store: RescueStore,
    private readonly erase: ReadonlySet<string>,
  ) {}

  async run(): Promise<void> {
    const { store } = this;
    const { maxTotal } = rescueSettings(store.repo);
    for (const path of abandonedFiles(store)) removeIfExists(path);
    const expired = await expiredLists(store.repo, listsIn(store));
    await this.drop(await withoutBackdated(store.repo, expired));
    let held = await this.collect(maxTotal);
    // A delta grows when its base goes, so one round may not be enough.
    while (held.bytes > maxTotal && held.lists.length > 1) {
      const sizes = await store.objects.diskSizes();
      const take = (oid: string): number => {
        const size = sizes.get(oid) ?? 0;
        sizes.delete(oid);
        return size;
      };
      const sizeOf = ({ oid, bytes }: StoredFile): number =>
        this.blobsOf(oid).reduce((total, blob) => total + take(blob), bytes);
      const carried = new Set(listCarried(store.repo).map(({ manifest }) => manifest));
      await this.drop(listsPastLimit(held.lists, maxTotal, sizeOf, carried));
      held = await this.collect(maxTotal);
    }
    recordSize(store, held);
  }

  /** A list that a save has needed meanwhile stays. */
  private async drop(lists: readonly StoredFile[]): Promise<void> {
    if (lists.length === 0) return;
    await withLock(this.store.removalLock, () => {
      for (const { path, time } of lists) {
        if (statSync(path, { throwIfNoEntry: false })?.mtimeMs === time) removeIfExists(path);
      }
    });
  }

  /** The new pack is complete before anything is removed. */
  private async collect(maxTotal: number): Promise<Inventory> {
    const { store } = this;
    const before = inventoryOf(store);
    const live = this.liveBlobs(before.lists);
    const packs = store.objects.packs();
    const wasPacked = new Set(packs.flatMap((pack) => pack.ids()));
    const isWorthPacking =
      before.unpackedBytes > (before.bytes > maxTotal ? 0 : WORTH_PACKING) ||
      packs.length > 1 ||
      packs.some((pack) => !pack.isIntact()) ||
      [...wasPacked].some((oid) => !live.has(oid));
    const packed = isWorthPacking ? await this.packable(live, wasPacked) : wasPacked;
    const { unpacked } = isWorthPacking ? inventoryOf(store) : before;
    const stems = isWorthPacking ? await this.pack(packed) : packs.map(({ stem }) => stem);
    await withLock(store.removalLock, async () => {
      // Saves went on meanwhile, and may rely on blobs that no list named when we began.
      const needed = this.liveBlobs(listsIn(store));
      for (const oid of needed) {
        const content = wasPacked.has(oid) && !packed.has(oid) && (await store.read(oid));
        if (content) store.replace(oid, content);
        await store.flushIfFull();
      }
      await store.flush();
      store.objects.keepOnlyPacks(stems);
      for (const { oid, path } of unpacked) {
        const isReplaced = isWorthPacking && packed.has(oid);
        if (isReplaced || !needed.has(oid) || !(await store.read(oid))) removeIfExists(path);
      }
    });
    return inventoryOf(store);
  }

  /** The live blobs that git can find, once the first release's copies have been made objects. */
  private async packable(live: Set<string>, wasPacked: Set<string>): Promise<Set<string>> {
    const { store } = this;
    const found = new Set<string>();
    for (const oid of live) {
      const isObject = wasPacked.has(oid) || store.readLoose(oid) !== null;
      const plain = isObject ? null : store.readPlain(oid);
      if (plain) store.replace(oid, plain);
      if (isObject || plain) found.add(oid);
      await store.flushIfFull();
    }
    await store.flush();
    return found;
  }

  /** Packs some blobs. Those that turn out to be damaged are taken out of the set. */
  private async pack(blobs: Set<string>): Promise<string[]> {
    const attempt = async (): Promise<string[]> => {
      const labels = new Map(Array.from(blobs, (oid) => [oid, this.labels.get(oid) ?? ""]));
      return blobs.size === 0 ? [] : [await this.store.objects.pack(labels)];
    };
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      // This throws if git cannot work here at all, when every blob would seem damaged.
      await this.store.objects.pack(new Map());
      for (const batch of chunksOf([...blobs], 16)) {
        const contents = await Promise.all(batch.map((oid) => this.store.read(oid)));
        for (const [at, oid] of batch.entries()) if (!contents[at]) blobs.delete(oid);
      }
      return attempt();
    }
  }

  private liveBlobs(lists: readonly StoredFile[]): Set<string> {
    const live = new Set<string>();
    for (const { oid } of lists) for (const blob of this.blobsOf(oid)) live.add(blob);
    for (const oid of this.erase) live.delete(oid);
    return live;
  }

  private blobsOf(list: string): string[] {
    const known = this.named.get(list);
    const files = known ? null : readList(this.store, list);
    if (!files) return known ?? [];
    for (const file of files) {
      const unlabelled = contentIdsOf(file).filter((oid) => !this.labels.has(oid));
      for (const oid of unlabelled) this.labels.set(oid, sha256(file.name).slice(0, 16));
    }
    this.named.set(list, files.flatMap(contentIdsOf));
    return this.blobsOf(list);
  }
}
