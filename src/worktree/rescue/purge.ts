import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Entry } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { key } from "../../log/keys.js";
import { openLog } from "../../log/log.js";
import { readIfExists } from "../../support/files.js";
import { chunksOf, unique } from "../../support/lists.js";
import { listCarried } from "./carried.js";
import { compactStore } from "./compact.js";
import { contentIdsOf, listIdOf, listPaths, readList, readListBytes } from "./manifest.js";
import { removeIfExists, RescueStore, UNFINISHED } from "./store.js";
import { inventoryOf, listsIn } from "./usage.js";

export interface RescuePurge {
  /** How many stored files went. */
  removed: number;
  /** How many stay because another checkpoint holds the same content. */
  shared: number;
}

/** Blobs and lists, by id. */
interface Stored {
  blobs: Set<string>;
  lists: Set<string>;
}

const countOf = ({ blobs, lists }: Stored): number => blobs.size + lists.size;

/**
 * Removes the rescued content of some entries, except what other checkpoints hold too, and every
 * rescued file that holds one of some texts, whichever checkpoints need it.
 */
export async function purgeRescued(
  repo: Repository,
  entries: readonly Entry[],
  texts: readonly string[],
): Promise<RescuePurge> {
  const store = new RescueStore(repo);
  // A snapshot.md that was kept for the sake of someone's notes in it quotes entries whole.
  const markers = entries.map(({ id }) => `<!-- git-checkpoint snapshot ids=${id}`);
  const holds = matcherOf([...markers, ...texts]);
  const matching = await findHolding(store, holds);
  const own = heldBy(store, entries);
  const wanted = countOf(own);
  if (wanted > 0) await spareShared(store, own, entries);
  const blobs = new Set([...own.blobs, ...matching.blobs]);
  const lists = new Set([...own.lists, ...matching.lists]);
  for (const name of store.names().filter((each) => each.startsWith(UNFINISHED))) {
    const path = join(store.folder, name);
    if (lstatSync(path, { throwIfNoEntry: false })?.isFile() && holds(readIfExists(path))) {
      removeIfExists(path);
    }
  }
  // The entries' lists go last, so that a purge that was cut short can still find the rest.
  removeLists(
    store,
    [...matching.lists].filter((id) => !own.lists.has(id)),
  );
  await compactStore(repo, { erase: new Set([...blobs, ...matching.damaged]) });
  removeLists(store, own.lists);
  return { removed: countOf({ blobs, lists }), shared: wanted - countOf(own) };
}

/** How many rescued files hold one of some texts. */
export async function countRescued(repo: Repository, texts: readonly string[]): Promise<number> {
  if (texts.length === 0) return 0;
  return countOf(await findHolding(new RescueStore(repo), matcherOf(texts)));
}

/** Removes some lists, and the content that no other list names. */
export async function eraseLists(repo: Repository, ids: Iterable<string>): Promise<void> {
  removeLists(new RescueStore(repo), ids);
  await compactStore(repo);
}

function removeLists(store: RescueStore, ids: Iterable<string>): void {
  for (const id of ids) for (const path of listPaths(store, id)) removeIfExists(path);
}

type Matcher = (content: Buffer | null) => boolean;

/** Looks for the bytes of each text in each encoding, and as a list of files spells them. */
function matcherOf(texts: readonly string[]): Matcher {
  const forms = texts.filter(Boolean).flatMap((text) => {
    const wide = Buffer.from(text, "utf16le");
    const asListed = JSON.stringify(Buffer.from(text).toString("latin1")).slice(1, -1);
    const narrow = unique([text, text.replace(/\r?\n/g, "\r\n"), asListed]);
    return [...narrow.map((form) => Buffer.from(form)), wide, Buffer.from(wide).swap16()];
  });
  return (content) => forms.some((form) => content?.includes(form));
}

/** Nobody can say what a damaged blob holds, so those are named too. */
async function findHolding(
  store: RescueStore,
  holds: Matcher,
): Promise<Stored & { damaged: string[] }> {
  const { lists, unpacked } = inventoryOf(store);
  const packed = store.objects.packs().flatMap((pack) => pack.ids());
  const [blobs, damaged] = [new Set<string>(), [] as string[]];
  for (const batch of chunksOf(unique([...unpacked.map(({ oid }) => oid), ...packed]), 16)) {
    const contents = await Promise.all(batch.map((oid) => store.read(oid)));
    for (const [at, oid] of batch.entries()) {
      if (!contents[at]) damaged.push(oid);
      else if (holds(contents[at])) blobs.add(oid);
    }
  }
  const holding = lists.filter(({ oid }) => holds(readListBytes(store, oid)));
  return { blobs, damaged, lists: new Set(holding.map(({ oid }) => oid)) };
}

function heldBy(store: RescueStore, entries: readonly Entry[]): Stored {
  const held: Stored = { blobs: new Set(), lists: new Set() };
  for (const id of entries.flatMap((entry) => listIdOf(store, entry) ?? [])) {
    const files = readList(store, id);
    if (files) held.lists.add(id);
    for (const oid of files?.flatMap(contentIdsOf) ?? []) held.blobs.add(oid);
  }
  return held;
}

/** A forgotten checkpoint's list may still be in the store, and it spares nothing. */
async function spareShared(
  store: RescueStore,
  own: Stored,
  entries: readonly Entry[],
): Promise<void> {
  const ids = new Set(entries.map(({ id }) => id));
  const unseen = new Set(listsIn(store).map(({ oid }) => oid));
  const log = await openLog(store.repo, { pulled: false });
  const spare = (list: string | undefined): void => {
    if (!list || !unseen.delete(list)) return;
    own.lists.delete(list);
    for (const oid of readList(store, list)?.flatMap(contentIdsOf) ?? []) own.blobs.delete(oid);
  };
  // Each request renews a list without a new entry, so a live list's entry may be of any age.
  for await (const other of log.entries({ keys: [key.local, key.hasRescue] })) {
    if (!ids.has(other.id)) spare(other.rescue?.manifest);
  }
  for (const { id, manifest } of listCarried(store.repo)) if (!ids.has(id)) spare(manifest);
}
