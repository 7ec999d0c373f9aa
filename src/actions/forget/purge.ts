import { ownAuthorKey } from "../../entry/author-key.js";
import { isEntry, type Tombstone } from "../../entry/schema.js";
import { moveRefs, type RefMove } from "../../git/refs.js";
import type { Repository } from "../../git/repository.js";
import { append, newHeader } from "../../log/append.js";
import { walkChain } from "../../log/chain.js";
import { key } from "../../log/keys.js";
import { rememberTip } from "../../log/last-tip.js";
import { Log, openLog } from "../../log/log.js";
import { LOG_REF, originOf, RESPONSE_FILE } from "../../log/refs.js";
import type { Stored } from "../../log/replay.js";
import { readAttachment } from "../../log/stored.js";
import { NegativeAnswer } from "../../support/errors.js";
import { collect, unique } from "../../support/lists.js";
import { decodeText } from "../../support/text.js";
import { chainWithout, copyOnto, entryIdOf } from "../share/chains.js";
import { dropOwn, ownCarried } from "../share/files/keep.js";
import { exclusively } from "../share/lock.js";
import { ownRecordsOf } from "../share/own-records.js";
import { holdersOfPurged, purgePulledRefs } from "../share/purged.js";
import { clearTraces, noteRewrite } from "../share/traces.js";
import { filesHolding, findLeftovers, phrasesOf, type Leftovers } from "./leftovers.js";
import { findHolding, findToPurge, textsToMatch, type Matches } from "./purge-search.js";
import { countHolding, purgeStores } from "./purge-stores.js";

/** One entry by its id or a prefix, or everything that holds a text. */
export type PurgeTarget = { id: string } | { matching: string };

export interface PurgePlan {
  ids: string[];
  /** Damaged records that hold the text. */
  damaged: number;
  rescuedFiles: number;
  spools: number;
  /** Entries that hold the text, but that only their authors can purge. */
  teammates: Matches["teammates"];
}

export interface PurgeResult extends PurgePlan, Leftovers {
  /** Rescued files that stay because other checkpoints hold the same content. */
  rescuedFilesKept: number;
  /** Files that `render` wrote and that still hold the text. */
  renderedFiles: string[];
  /** Whether a purged entry updated a conversation, whose files `render` then has to rewrite. */
  inConversations: boolean;
  /** The remotes that had a copy, and lose it at the next push. */
  remotes: string[];
}

export interface PurgeOptions {
  /** Asked before anything changes. False cancels. */
  confirm?: (plan: PurgePlan) => boolean | Promise<boolean>;
}

/** Rewrites the user's logs without some entries. If it is cut short, running it again finishes it. */
export async function purgeCheckpoints(
  repo: Repository,
  target: PurgeTarget,
  { confirm }: PurgeOptions = {},
): Promise<PurgeResult> {
  const log = new Log(repo, (await openLog(repo)).index, ownAuthorKey(repo));
  const byText = "matching" in target;
  const texts = byText ? textsToMatch(target.matching) : [];
  const { ids, commits, teammates }: Matches =
    "id" in target
      ? { ids: [await findToPurge(log, target.id)], commits: [], teammates: [] }
      : await findHolding(log, texts);
  const sought = { ids: byText ? texts : ids, phrases: texts, responses: texts };
  const held = await countHolding(repo, sought, texts);
  const plan: PurgePlan = {
    ids,
    damaged: commits.length + held.damaged,
    rescuedFiles: held.rescue,
    spools: held.spool,
    teammates,
  };
  if (!isEmptyPurge(plan) && confirm && !(await confirm(plan)))
    throw new NegativeAnswer("nothing was purged");

  const stored = await ownRecordsOf(log, ids);
  return exclusively(repo, async () => {
    await appendTombstones(repo, ids);
    // The stores come before the rewrite, after which nothing says what the entries held.
    const entries = stored.map(({ record }) => record).filter(isEntry);
    const needles = byText
      ? sought
      : {
          ids,
          phrases: [...ids, ...phrasesOf(stored)],
          responses: await responsesOf(repo, stored),
        };
    await dropOwn(repo, ids);
    const erased = await purgeStores(repo, needles, { ids, entries, texts });
    const dropped = await rewriteLog(repo, commits);
    const pulled = await purgePulledRefs(repo);
    await clearTraces(repo);
    const origins = pulled.flatMap(({ ref }) => originOf(ref) ?? []);
    const withFiles = ownCarried(repo).filter(({ purged }) => purged);
    return {
      ...plan,
      rescuedFiles: erased.rescue.removed,
      rescuedFilesKept: erased.rescue.kept ?? 0,
      spools: erased.spool.removed,
      renderedFiles: await filesHolding(repo, needles.phrases),
      inConversations: entries.some(({ conversations }) => conversations?.length),
      remotes: unique([...origins, ...withFiles].flatMap(({ remote }) => remote ?? [])),
      ...(await findLeftovers(repo, [...dropped, ...pulled.map(({ commit }) => commit)])),
    };
  });
}

export function isEmptyPurge({ ids, damaged, rescuedFiles, spools }: PurgePlan): boolean {
  return ids.length + damaged + rescuedFiles + spools === 0;
}

function appendTombstones(repo: Repository, ids: string[]): Promise<unknown> {
  return append<Tombstone>(repo, async (log) => {
    const purges = await collect(log.records.find({ keys: [key.purge, key.local] }, 256));
    const done = new Set(purges.map(({ record }) => entryIdOf(record)));
    return ids
      .filter((id) => !done.has(id))
      .map((id) => ({
        record: { ...newHeader(repo), kind: "tombstone", target: id, purge: true },
      }));
  });
}

// A shorter one, such as "Done.", would take other sessions' spools with it.
const MIN_RESPONSE_LENGTH = 16;

async function responsesOf(repo: Repository, stored: Stored[]): Promise<string[]> {
  const responses = await Promise.all(
    stored.map(({ row }) => readAttachment(repo, row.commit, RESPONSE_FILE)),
  );
  return responses.flatMap((bytes) =>
    bytes && bytes.length >= MIN_RESPONSE_LENGTH ? decodeText(bytes) : [],
  );
}

/** Takes purged entries and some other commits out of the private log, and returns what went. */
async function rewriteLog(repo: Repository, others: string[]): Promise<string[]> {
  const log = await openLog(repo, { writing: true });
  const holders = (await holdersOfPurged(log)).filter(({ ref }) => ref === LOG_REF);
  const removed = new Set([...others, ...holders.map(({ commit }) => commit)]);
  if (!log.tip || removed.size === 0) return [];
  noteRewrite(repo, "private");
  const { tip: rewritten } = await chainWithout(repo, { ref: LOG_REF, tip: log.tip }, removed);
  let move: RefMove = { ref: LOG_REF, from: log.tip, to: rewritten };
  await moveRefs(repo, "purge", async () => {
    // Saves that landed meanwhile are carried over, and the long rewrite is not done again.
    const tip = await repo.objects.resolve(LOG_REF);
    const since = tip ? await walkChain(repo, { ref: LOG_REF, tip }, move.from) : undefined;
    if (!since?.connected) {
      throw new NegativeAnswer("the log was replaced during the purge", { hint: "run it again" });
    }
    move = { ref: LOG_REF, from: tip, to: await copyOnto(repo, move.to, since.commits) };
    return [move];
  });
  if (move.to) rememberTip(repo, move.to, move.from);
  return [...removed];
}
