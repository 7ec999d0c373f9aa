import { isUnreadable } from "../../entry/record.js";
import { readCommit } from "../../git/commits.js";
import type { Repository } from "../../git/repository.js";
import { listFiles } from "../../log/attachments.js";
import { walkChain } from "../../log/chain.js";
import { RECORD_FILE } from "../../log/refs.js";
import { readRecord } from "../../log/stored.js";
import { chunksOf } from "../../support/lists.js";

export interface Fault {
  /** `lost` and `invalid` records cannot stay; the others can. */
  kind: "lost" | "invalid" | "incomplete" | "misnamed" | "merge" | "newer";
  commit: string;
  message: string;
}

export interface Inspection {
  /** Oldest first. */
  commits: string[];
  faults: Fault[];
  /** The tips of other chains that were merged into this one. */
  merged: string[];
}

const KINDS = {
  missing: "lost",
  malformed: "invalid",
  oversized: "invalid",
  newer: "newer",
} as const;

/** Reads every object of a log. One damaged record never hides the rest. */
export async function inspectChain(
  repo: Repository,
  ref: string,
  tip: string,
): Promise<Inspection> {
  const { commits, gaps } = await walkChain(repo, { ref, tip }, null);
  const found: Inspection = { commits, faults: [], merged: [] };
  for (const commit of gaps) {
    found.faults.push({ kind: "lost", commit, message: `the commit ${commit} is missing` });
  }
  let done = 0;
  for (const batch of chunksOf(commits, 256)) {
    const faults = await Promise.all(batch.map((commit) => inspect(repo, commit, found.merged)));
    found.faults.push(...faults.flat());
    repo.reporter.progress("Checking records", (done += batch.length), commits.length);
  }
  return found;
}

async function inspect(repo: Repository, commit: string, merged: string[]): Promise<Fault[]> {
  const [object, stored, record] = await Promise.all([
    readCommit(repo, commit),
    listFiles(repo, commit),
    readRecord(repo, commit),
  ]);
  const name = `${record.id ?? "the record"} ('${object?.subject}') in ${commit.slice(0, 12)}`;
  const fault = (kind: Fault["kind"], detail: string): Fault => ({
    kind,
    commit,
    message: `${name}: ${detail}`,
  });
  const faults: Fault[] = [];
  const others = object?.parents.slice(1) ?? [];
  if (others.length > 0) faults.push(fault("merge", "it is a merge, and the log must be linear"));
  merged.push(...others);
  if (isUnreadable(record)) faults.push(fault(KINDS[record.problem], record.detail));
  const files = stored.filter(({ path }) => path !== RECORD_FILE);
  const present = await Promise.all(files.map(({ oid }) => repo.objects.resolve(oid)));
  for (const [at, { path, storedAs }] of files.entries()) {
    if (!present[at]) faults.push(fault("incomplete", `its ${storedAs} is missing`));
    else if (path !== storedAs) {
      faults.push(fault("misnamed", `its attachment '${storedAs}' has a reserved or invalid name`));
    }
  }
  return faults;
}
