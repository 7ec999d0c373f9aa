import { isUnreadable } from "../../entry/record.js";
import type { Tombstone } from "../../entry/schema.js";
import { writeChain } from "../../git/commit-chain.js";
import { moveRefs, type RefMove } from "../../git/refs.js";
import type { Repository } from "../../git/repository.js";
import { key } from "../../log/keys.js";
import { openLog, type Log } from "../../log/log.js";
import { LOG_REF, originOf } from "../../log/refs.js";
import type { Stored } from "../../log/replay.js";
import { toCommitDraft } from "../../log/stored.js";
import { chunksOf, collect, groupBy, unique } from "../../support/lists.js";
import { chainWithout, entryIdOf, readBatches } from "./chains.js";
import { noteRewrite } from "./traces.js";

/** A commit that still holds the words of a purged entry. */
export interface Holder {
  ref: string;
  commit: string;
  tombstone: Tombstone;
}

/** Every such commit in the logs. A purge reaches only its own author's refs. */
export async function holdersOfPurged(log: Log): Promise<Holder[]> {
  const authorOf = (ref: string): string => originOf(ref)?.authorKey ?? log.ownKey;
  const purges = (await collect(
    log.records.find({ keys: [key.purge] }, 256),
  )) as Stored<Tombstone>[];
  const tombstones = new Map(
    purges.map(({ record, row }) => [`${authorOf(row.ref)} ${record.target}`, record]),
  );
  const holders: Holder[] = [];
  for (const ids of chunksOf(unique(purges.map(({ record }) => record.target)), 256)) {
    const rows = [
      ...log.records.rows({ anyOf: ids.map(key.id) }),
      ...log.records.rows({ keys: [key.kind("amendment")], anyOf: ids.map(key.target) }),
    ];
    const byCommit = groupBy(rows, ({ commit }) => commit);
    for await (const batch of readBatches(log.repo, [...byCommit.keys()])) {
      for (const { commit, record } of batch) {
        if (!isUnreadable(record) && record.kind === "tombstone") continue;
        for (const { ref } of byCommit.get(commit) ?? []) {
          const tombstone = tombstones.get(`${authorOf(ref)} ${entryIdOf(record)}`);
          if (tombstone) holders.push({ ref, commit, tombstone });
        }
      }
    }
  }
  return holders;
}

/**
 * Rewrites the pulled refs that hold purged entries, and returns the commits that went. Each ref gets
 * the tombstone, which is how a later push knows that the remote once had the entry.
 */
export async function purgePulledRefs(repo: Repository): Promise<Holder[]> {
  let holders: Holder[] = [];
  await moveRefs(repo, "purge", async () => {
    const log = await openLog(repo, { writing: true });
    holders = (await holdersOfPurged(log)).filter(({ ref }) => ref !== LOG_REF);
    const moves: RefMove[] = [];
    for (const [ref, group] of groupBy(holders, (holder) => holder.ref)) {
      noteRewrite(repo);
      const from = log.index.tips[ref] ?? "";
      const removed = new Set(group.map(({ commit }) => commit));
      const { tip } = await chainWithout(repo, { ref, tip: from }, removed);
      const lacking = unique(group.map(({ tombstone }) => tombstone)).filter(
        ({ id }) =>
          ![...log.records.rows({ keys: [key.id(id), key.purge] })].some((row) => row.ref === ref),
      );
      const drafts = lacking.map((record) => toCommitDraft({ record }));
      moves.push({ ref, from, to: await writeChain(repo, tip, drafts) });
    }
    return moves;
  });
  return holders;
}

/** A remote can hide an entry of the private log, but only the user can erase it. */
export function warnOfUnfinishedPurges(repo: Repository, holders: readonly Holder[]): void {
  const ids = unique(
    holders.flatMap(({ ref, tombstone }) => (ref === LOG_REF ? tombstone.target : [])),
  );
  for (const id of ids.slice(0, 5)) {
    repo.reporter.warn(
      `checkpoint ${id} was purged, but this clone's private log still holds its text`,
      `run 'git checkpoint forget --purge ${id}'`,
    );
  }
}
