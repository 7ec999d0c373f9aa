import { ownAuthorKey } from "../../entry/author-key.js";
import { isUnreadable } from "../../entry/record.js";
import type { Repository } from "../../git/repository.js";
import { walkChain } from "../../log/chain.js";
import { originOf } from "../../log/refs.js";
import { copyOnto, entryIdOf, readBatches } from "./chains.js";

/** How our copy of an author's ref follows the remote's. */
export interface Reconciled {
  ref: string;
  from: string | null;
  to: string | null;
  /** The commits whose records are new to us. */
  fresh: string[];
  /** How many records the remote dropped without a tombstone. They are kept. */
  lost: number;
  rewritten: boolean;
}

interface Summary {
  commit: string;
  /** What it is known by in any rewrite of its chain. */
  name: string;
  entry: string | undefined;
  /** Whether it takes its entry away: a tombstone, or a correction that makes it private. */
  withdraws: boolean;
  kind: string;
}

export async function reconcile(
  repo: Repository,
  ref: string,
  from: string | null,
  tip: string,
): Promise<Reconciled> {
  const { commits, connected } = await walkChain(repo, { ref, tip }, from);
  if (connected || from === null)
    return { ref, from, to: tip, fresh: commits, lost: 0, rewritten: false };
  const [ours, theirs] = await Promise.all([summarise(repo, ref, from), summarise(repo, ref, tip)]);
  const namesIn = (records: Summary[]): Set<string> => new Set(records.map(({ name }) => name));
  const [had, has] = [namesIn(ours), namesIn(theirs)];
  const withdrawn = new Set(theirs.flatMap(({ withdraws, entry }) => (withdraws ? [entry] : [])));
  const purged = new Set(ours.flatMap(({ kind, entry }) => (kind === "purge" ? [entry] : [])));
  const fresh = theirs.filter(
    ({ name, entry, withdraws }) => !had.has(name) && (withdraws || !purged.has(entry)),
  );
  const missing = ours.filter(
    ({ name, entry, kind }) =>
      !has.has(name) &&
      entry !== undefined &&
      (kind === "purge" || kind === "tombstone" || !withdrawn.has(entry)),
  );
  // The user's own purge is missing from the remote until their next push.
  const isOwn = originOf(ref)?.authorKey === ownAuthorKey(repo);
  const lost = missing.filter(({ kind }) => !(isOwn && kind === "purge")).length;
  const unchanged = missing.length > 0 && fresh.length === 0;
  const kept = missing.map(({ commit }) => commit);
  const to = unchanged ? from : await copyOnto(repo, tip, kept);
  return { ref, from, to, fresh: fresh.map(({ commit }) => commit), lost, rewritten: !unchanged };
}

async function summarise(repo: Repository, ref: string, tip: string): Promise<Summary[]> {
  const summaries: Summary[] = [];
  const { commits } = await walkChain(repo, { ref, tip }, null);
  for await (const batch of readBatches(repo, commits, ref)) {
    for (const { commit, record } of batch) {
      const known = isUnreadable(record) ? undefined : record;
      summaries.push({
        commit,
        // A link gets another id when it is sent again with more entries.
        name: known?.kind === "link" ? known.commit : (record.id ?? commit),
        entry: entryIdOf(record),
        withdraws:
          known?.kind === "tombstone" || (known?.kind === "amendment" && !!known.changes.private),
        kind: known?.kind === "tombstone" && known.purge ? "purge" : (known?.kind ?? ""),
      });
    }
  }
  return summaries;
}
