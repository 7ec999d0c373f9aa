import { isUnreadable } from "../../entry/record.js";
import { readRefAndFolder } from "../../git/ref-files.js";
import type { Repository } from "../../git/repository.js";
import { walkPacked } from "../chain.js";
import { warnIfVanished } from "../last-tip.js";
import { LOG_REF, PULLED_REFS } from "../refs.js";
import { readRecord } from "../stored.js";
import { extendIndex, type Backlog, type ExtendOptions } from "./extend.js";
import { IndexDamaged } from "./segment-file.js";
import { emptyIndex, loadIndex, type Index } from "./store.js";

export interface IndexOptions {
  /** False spares a git process, and leaves pulled refs as the index last saw them. */
  pulled?: boolean;
  /** Whether searchable text will be read. */
  text?: boolean;
  /** Writers keep the stored index close behind the log, so that readers need write nothing. */
  writing?: boolean;
  /** Sees each record, if the whole log has to be read. */
  observe?: ExtendOptions["observe"];
  /** Ignores the stored index. */
  rebuild?: boolean;
}

export interface CurrentIndex extends Index {
  /** False when a hook was given only part of the log. */
  complete: boolean;
}

const STORE_FROM = { writing: 4, reading: 32 };
const MAX_IN_HOOK = 200;

/** An index that agrees with the refs as they are now. */
export async function openIndex(repo: Repository, options: IndexOptions): Promise<CurrentIndex> {
  // The index is loaded first, so that it is never ahead of the tips.
  repo.objects.start();
  const stored = loadIndex(repo);
  const tips = await readTips(repo, stored, options.pulled ?? true);
  if (!tips.has(LOG_REF)) await warnIfVanished(repo);
  const usable = !options.rebuild && Object.keys(stored.tips).every((ref) => tips.has(ref));
  try {
    const index =
      usable && !(await wasRepaired(repo, stored)) && (await catchUp(repo, stored, tips, options));
    if (index) return index;
  } catch (error) {
    if (!(error instanceof IndexDamaged)) throw error;
    // Another writer merging a segment away looks the same as damage.
    if (loadIndex(repo).manifest !== stored.manifest) return openIndex(repo, options);
  }
  const rebuilt = await catchUp(repo, emptyIndex(stored.manifest), tips, options);
  if (!rebuilt) throw new Error("an empty index cannot be out of step with the log");
  return rebuilt;
}

async function readTips(
  repo: Repository,
  stored: Index,
  pulled: boolean,
): Promise<Map<string, string>> {
  const local = pulled ? null : await repo.objects.resolve(LOG_REF);
  if (local) return new Map(Object.entries({ ...stored.tips, [LOG_REF]: local }));
  // This also finds a log whose newest commit is missing.
  return readRefAndFolder(repo, LOG_REF, PULLED_REFS);
}

/** Whether an object that was missing when it was indexed has come back. */
async function wasRepaired(repo: Repository, { unreadable }: Index): Promise<boolean> {
  const missing = unreadable.filter(({ problem }) => problem === "missing").slice(0, 100);
  const records = await Promise.all(missing.map(({ commit }) => readRecord(repo, commit)));
  return records.some((record) => !isUnreadable(record));
}

/** Null when a ref was rewritten, so that the index cannot be extended. */
async function catchUp(
  repo: Repository,
  base: Index,
  tips: Map<string, string>,
  { text = false, writing = false, observe }: IndexOptions,
): Promise<CurrentIndex | null> {
  const maxRecords = repo.inHook ? MAX_IN_HOOK : Infinity;
  const backlogs: Backlog[] = [];
  let total = 0;
  let complete = true;
  for (const [ref, tip] of tips) {
    if (tip === base.tips[ref]) continue;
    const chain = await walkPacked(repo, { ref, tip }, base.tips[ref] ?? null, maxRecords - total);
    total += chain.commits.length;
    if (!chain.connected && ref in base.tips) return null;
    complete &&= chain.connected;
    backlogs.push({ ...chain, ref, tip });
  }
  const replacing = base.sequence === 0 && base.manifest !== "";
  const store = complete && (replacing || total >= STORE_FROM[writing ? "writing" : "reading"]);
  if (backlogs.length === 0 && !store) return { ...base, complete };
  return { ...(await extendIndex(repo, base, backlogs, { store, text, observe })), complete };
}
