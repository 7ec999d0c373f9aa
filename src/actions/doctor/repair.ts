import { writeChain, type CommitDraft } from "../../git/commit-chain.js";
import { readCommit } from "../../git/commits.js";
import { pruneReflog } from "../../git/reflog.js";
import { listRefs, moveRefs } from "../../git/refs.js";
import type { Repository } from "../../git/repository.js";
import { readFiles } from "../../log/attachments.js";
import { dropIndex } from "../../log/index/store.js";
import { dismissLostTip, rememberTip } from "../../log/last-tip.js";
import { mergeRecords, readIncoming } from "../../log/merge.js";
import { LOG_REF } from "../../log/refs.js";
import { copyCommit } from "../../log/stored.js";
import { storePath } from "../../stores/paths.js";
import { writeFileAtomic } from "../../support/atomic-write.js";
import { chunksOf } from "../../support/lists.js";
import { removeOurEmptyObjects } from "./empty-objects.js";
import { inspectChain, type Inspection } from "./inspect-chain.js";

export async function tipOf(repo: Repository, ref: string): Promise<string | null> {
  return (await listRefs(repo, ref)).get(ref) ?? null;
}

/** Writes the log again from its first fault on, with every record that can still be read. */
export async function repairLog(repo: Repository): Promise<void> {
  await removeOurEmptyObjects(repo);
  let repaired: { from: string; to: string | null; merged: string[] } | undefined;
  await moveRefs(repo, "repair", async () => {
    const from = await tipOf(repo, LOG_REF);
    if (from === null) return [];
    const seen = await inspectChain(repo, LOG_REF, from);
    const faults = seen.faults.filter(({ kind }) => kind !== "newer");
    const unreadable = faults.filter(({ kind }) => kind === "lost" || kind === "invalid");
    const dropped = new Set(unreadable.map(({ commit }) => commit));
    for (const commit of dropped) await setAside(repo, commit);
    const sound = await soundLength(repo, seen, new Set(faults.map(({ commit }) => commit)));
    const rest = seen.commits.slice(sound).filter((commit) => !dropped.has(commit));
    const to = await writeChain(repo, seen.commits[sound - 1] ?? null, copies(repo, rest));
    repaired = { from, to, merged: seen.merged };
    return to === from ? [] : [{ ref: LOG_REF, from, to }];
  });
  if (!repaired) return;
  if (repaired.to) rememberTip(repo, repaired.to, repaired.from);
  else dismissLostTip(repo, repaired.from);
  dropIndex(repo);
  for (const tip of repaired.merged) await recoverChain(repo, tip);
  await forgetOldTips(repo, LOG_REF);
}

/** How many of the oldest commits can stay as they are. */
async function soundLength(
  repo: Repository,
  seen: Inspection,
  faulty: Set<string>,
): Promise<number> {
  let length = 0;
  for (const batch of chunksOf(seen.commits, 256)) {
    for (const commit of await Promise.all(batch.map((oid) => readCommit(repo, oid)))) {
      const follows = commit?.parents[0] === seen.commits[length - 1];
      if (!commit || !follows || faulty.has(commit.oid)) return length;
      length++;
    }
  }
  return length;
}

async function* copies(repo: Repository, commits: string[]): AsyncGenerator<CommitDraft> {
  for (const batch of chunksOf(commits, 64)) {
    const drafts = await Promise.all(batch.map((commit) => copyCommit(repo, commit)));
    yield* drafts.filter((draft) => draft !== null);
  }
}

/** Whatever is left of a record that must leave the log may still mean something to a person. */
async function setAside(repo: Repository, commit: string): Promise<void> {
  for (const [at, [path, content]] of (await readFiles(repo, commit)).entries()) {
    // Stored text must not choose a path.
    const plain = /^\w[\w.-]{0,99}$/.test(path);
    const name = plain ? path : `+${at}-${path.replace(/[^\w.-]/g, "_").slice(-100)}`;
    writeFileAtomic(storePath(repo, "damaged", `${commit}/${name}`), content);
  }
}

/** A reflog that leads to missing objects makes `git gc` and `git fsck` fail. */
export async function forgetOldTips(repo: Repository, ref: string): Promise<void> {
  if (await tipOf(repo, ref)) await pruneReflog(repo, ref);
}

/** Brings back the records of a chain that no ref holds any more. */
export async function recoverChain(repo: Repository, tip: string): Promise<void> {
  let restored = false;
  // With no log to merge into, the chain itself is put back, unless it would need repair.
  if (!(await tipOf(repo, LOG_REF)) && (await inspectChain(repo, tip, tip)).faults.length === 0) {
    await moveRefs(repo, "recover", async () => {
      restored = !(await tipOf(repo, LOG_REF));
      return restored ? [{ ref: LOG_REF, from: null, to: tip }] : [];
    });
  }
  if (!restored) await mergeRecords(repo, await readIncoming(repo, tip, tip));
  dismissLostTip(repo, tip);
  const current = await tipOf(repo, LOG_REF);
  if (current) rememberTip(repo, current, current);
}
