import type { Entry } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { STORE_NAMES } from "../../stores/contents.js";
import { holding, purge } from "../../stores/erase.js";
import type { STORES, StoreName } from "../../stores/list.js";
import type { Needles } from "../../stores/store.js";
import { countRescued, purgeRescued } from "../../worktree/rescue/purge.js";
import { scrubReceipts } from "../setup/receipt.js";
import { markPurged } from "../share/files/keep.js";
import { noteRewrite } from "../share/traces.js";

/** What is being purged. */
export interface Purged {
  ids: readonly string[];
  entries: readonly Entry[];
  /** The spellings of the text. Empty in a purge by id. */
  texts: readonly string[];
}

export interface Erased {
  /** How many files or folders went. */
  removed: number;
  /** How many stay because other checkpoints need them. */
  kept?: number;
}

interface Eraser {
  /** How many files hold any of the texts. Only a store that the purge's report counts needs this. */
  holding?(repo: Repository, texts: Purged["texts"]): Promise<number>;
  purge(repo: Repository, purged: Purged): Promise<Erased> | void;
}

type SuppliedName = {
  [Name in StoreName]: (typeof STORES)[Name]["purge"] extends "supplied" ? Name : never;
}[StoreName];

/** The type makes this fail to compile until each store that says `supplied` has an entry. */
const SUPPLIED: Partial<Record<StoreName, Eraser>> = {
  rescue: {
    holding: countRescued,
    async purge(repo, { entries, texts }) {
      const { removed, shared } = await purgeRescued(repo, entries, texts);
      return { removed, kept: texts.length > 0 ? 0 : shared };
    },
  },
  // A user can enter only one rescue folder, and `rescue` above purges whichever that is.
  rescueOfUser: { purge: () => undefined },
  // This comes after `rescue` in the list of stores, and so sees what that erased.
  carried: { purge: (repo, { texts }) => (texts.length > 0 ? markPurged(repo) : undefined) },
  agentSetup: { purge: (repo) => scrubReceipts(repo) },
  // The rewrite still needs the index, so this only marks it for `clearTraces` to delete afterwards.
  index: { purge: (repo, { ids }) => (ids.length > 0 ? noteRewrite(repo) : undefined) },
} satisfies Record<SuppliedName, Eraser>;

/** How many files or folders of each store a purge would delete. Nothing changes. */
export async function countHolding(
  repo: Repository,
  needles: Needles,
  texts: Purged["texts"],
): Promise<Record<StoreName, number>> {
  const counts = {} as Record<StoreName, number>;
  for (const name of STORE_NAMES) {
    const eraser = SUPPLIED[name];
    counts[name] = eraser
      ? ((await eraser.holding?.(repo, texts)) ?? 0)
      : holding(repo, name, needles).length;
  }
  return counts;
}

/** Takes what is being purged out of every store. */
export async function purgeStores(
  repo: Repository,
  needles: Needles,
  purged: Purged,
): Promise<Record<StoreName, Erased>> {
  const erased = {} as Record<StoreName, Erased>;
  for (const name of STORE_NAMES) {
    const eraser = SUPPLIED[name];
    const result = eraser
      ? await eraser.purge(repo, purged)
      : { removed: purge(repo, name, needles) };
    erased[name] = result ?? { removed: 0 };
  }
  return erased;
}
