import { isUnreadable, type Unreadable } from "../../entry/record.js";
import type { LogRecord } from "../../entry/schema.js";
import { writeChain, type CommitDraft } from "../../git/commit-chain.js";
import type { Repository } from "../../git/repository.js";
import { walkChain } from "../../log/chain.js";
import { inBatches } from "../../log/records.js";
import { copyCommit, readRecord } from "../../log/stored.js";
import { chunksOf } from "../../support/lists.js";

export interface Read {
  commit: string;
  record: LogRecord | Unreadable;
}

/** A batch of records of this size still takes little memory. */
const SMALL_RECORD_BYTES = 32 * 1024;

/** The records in some commits, a batch at a time. Name their ref if it may be a teammate's. */
export async function* readBatches(
  repo: Repository,
  commits: readonly string[],
  ref?: string,
): AsyncGenerator<Read[]> {
  // Only reading a record shows its size, so the large ones are read again, a few at a time.
  const readIfSmall = async (commit: string): Promise<Read & { size: number }> => {
    let size = 0;
    const onSize = (bytes: number): void => void (size = bytes);
    const record = await readRecord(repo, commit, { ref, atMost: SMALL_RECORD_BYTES, onSize });
    return { commit, record, size };
  };
  for (const chunk of chunksOf(commits, 256)) {
    for (const batch of inBatches(await Promise.all(chunk.map(readIfSmall)), 256)) {
      yield await Promise.all(
        batch.map(async ({ commit, record, size }) => ({
          commit,
          record: size > SMALL_RECORD_BYTES ? await readRecord(repo, commit, { ref }) : record,
        })),
      );
    }
  }
}

/** The id of the entry that a record is, corrects or forgets. */
export function entryIdOf(record: LogRecord | Unreadable): string | undefined {
  if (isUnreadable(record)) return record.id;
  return record.kind === "amendment" || record.kind === "tombstone" ? record.target : record.id;
}

/** Writes some commits again on top of another, and returns the last. No ref moves. */
export function copyOnto(
  repo: Repository,
  parent: string | null,
  commits: readonly string[],
): Promise<string | null> {
  async function* drafts(): AsyncGenerator<CommitDraft> {
    let done = 0;
    for (const batch of chunksOf(commits, 64)) {
      const copies = await Promise.all(batch.map((commit) => copyCommit(repo, commit)));
      yield* copies.filter((copy) => copy !== null);
      repo.reporter.progress("Rewriting checkpoints", (done += batch.length), commits.length);
    }
  }
  return writeChain(repo, parent, drafts());
}

export interface Rewrite {
  /** The last commit that stays as it is. */
  base: string | null;
  tip: string | null;
}

/** A chain without some of its commits. Those before the first of them keep their hashes. */
export async function chainWithout(
  repo: Repository,
  chain: { ref: string; tip: string },
  removed: ReadonlySet<string>,
): Promise<Rewrite> {
  const { commits, gaps } = await walkChain(repo, chain, null);
  // Only the reflog bridges a gap, and it is about to be cleared.
  const first = gaps.length > 0 ? 0 : commits.findIndex((commit) => removed.has(commit));
  if (first < 0) return { base: chain.tip, tip: chain.tip };
  const base = commits[first - 1] ?? null;
  const kept = commits.slice(first).filter((commit) => !removed.has(commit));
  return { base, tip: await copyOnto(repo, base, kept) };
}
