import { statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Entry } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { key } from "../../log/keys.js";
import { openLog } from "../../log/log.js";
import { readIfExists } from "../../support/files.js";
import { unique } from "../../support/lists.js";
import { SECONDS_IN } from "../../support/time.js";
import { contentIdsOf, readList, readManifest } from "./manifest.js";
import { EXPIRING, MANIFEST, removeIfExists, RescueStore } from "./store.js";

export interface RescuePurge {
  /** How many stored files went. */
  removed: number;
  /** How many stay because another checkpoint holds the same content. */
  shared: number;
}

/** Removes the rescued content of some entries, except what other checkpoints hold too. */
export async function purgeRescuedEntries(
  repo: Repository,
  entries: readonly Entry[],
): Promise<RescuePurge> {
  const store = new RescueStore(repo);
  // A snapshot.md that was kept for the sake of someone's notes in it quotes entries whole.
  const markers = entries.map(({ id }) => `<!-- git-checkpoint snapshot ids=${id}`);
  const quoting = removeHolding(store, markers);
  const toRemove = new Set(entries.flatMap((entry) => namesHeldBy(store, entry)));
  const wanted = toRemove.size;
  if (wanted === 0) return { removed: quoting, shared: 0 };
  const ids = new Set(entries.map(({ id }) => id));
  const since = new Date(oldestTimeIn(store) - SECONDS_IN.day * 1000);
  const log = await openLog(repo, { pulled: false });
  for await (const other of log.entries({ keys: [key.local, key.hasRescue], since })) {
    if (!ids.has(other.id)) for (const name of namesHeldBy(store, other)) toRemove.delete(name);
  }
  // The lists come last, so that a purge that was cut short can still find the rest.
  const names = [...toRemove].sort((a, b) => a.length - b.length);
  const paths = names.flatMap((name) => [name, name + EXPIRING].map((n) => join(store.folder, n)));
  return { removed: quoting + paths.filter(removeIfExists).length, shared: wanted - toRemove.size };
}

/** Removes some lists of files, and the content that no other list names. */
export async function dropLists(store: RescueStore, ids: readonly string[]): Promise<void> {
  const contentOf = (id: string): string[] => readList(store, id)?.flatMap(contentIdsOf) ?? [];
  const toRemove = new Set(ids.flatMap(contentOf));
  for (const name of store.names().filter((each) => each.endsWith(MANIFEST))) {
    const id = name.slice(0, -MANIFEST.length);
    if (!ids.includes(id)) for (const oid of contentOf(id)) toRemove.delete(oid);
  }
  const names = [...toRemove, ...ids.map((id) => id + MANIFEST)];
  await Promise.all(names.map((name) => rm(join(store.folder, name), { force: true })));
}

/** Removes every rescued file that holds a text, whichever checkpoints need it. Returns how many. */
export function purgeRescuedText(repo: Repository, text: string, { dryRun = false } = {}): number {
  return text === "" ? 0 : removeHolding(new RescueStore(repo), [text], dryRun);
}

/** The bytes of a text in each encoding, and in a list of files. */
function formsOf(text: string): Buffer[] {
  const wide = Buffer.from(text, "utf16le");
  const asListed = JSON.stringify(Buffer.from(text).toString("latin1")).slice(1, -1);
  const texts = unique([text, text.replace(/\r?\n/g, "\r\n"), asListed]);
  return [...texts.map((form) => Buffer.from(form)), wide, Buffer.from(wide).swap16()];
}

function removeHolding(store: RescueStore, texts: readonly string[], dryRun = false): number {
  const forms = texts.flatMap(formsOf);
  return store.names().filter((name) => {
    const path = join(store.folder, name);
    const content = readIfExists(path);
    return forms.some((form) => content?.includes(form)) && (dryRun || removeIfExists(path));
  }).length;
}

function namesHeldBy(store: RescueStore, entry: Entry): string[] {
  const files = readManifest(store, entry);
  return files ? [...files.flatMap(contentIdsOf), `${entry.rescue?.manifest}${MANIFEST}`] : [];
}

function oldestTimeIn(store: RescueStore): number {
  return store.names().reduce((oldest, name) => {
    const stat = statSync(join(store.folder, name), { throwIfNoEntry: false });
    return Math.min(oldest, stat?.mtimeMs ?? oldest);
  }, Date.now());
}
