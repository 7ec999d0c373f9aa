import { authorKey } from "../../entry/author-key.js";
import { isUnreadable } from "../../entry/record.js";
import type { Repository } from "../../git/repository.js";
import { meetsTrustLevel, readSignatures, type Signature } from "../../git/signatures.js";
import { walkChain } from "../../log/chain.js";
import { originOf } from "../../log/refs.js";
import { chunksOf } from "../../support/lists.js";
import { oneLine, truncate } from "../../support/text.js";
import { readBatches } from "./chains.js";

/** A commit of a shared ref that its author cannot be shown to have written. */
export interface RefusedCommit {
  authorKey: string;
  commit: string;
  /** The id that its record claims. */
  id?: string;
  reason: string;
}

const FAULTS: Record<string, string> = {
  N: "it has no signature that git can check",
  B: "its signature is bad",
  U: "its key is not trusted",
  X: "its signature has expired",
  Y: "its key has expired",
  R: "its key was revoked",
  E: "its key is unknown",
};

export const verifies = (repo: Repository): boolean =>
  repo.config.boolean("checkpoint.verify", false);

/** Checks what a remote's `tip` would add to `ref`, our copy of it, which is at `held`. */
export async function refusedCommits(
  repo: Repository,
  { ref, tip }: { ref: string; tip: string },
  held: string | null,
): Promise<RefusedCommit[]> {
  const key = originOf(ref)?.authorKey ?? "";
  const { commits, connected } = await walkChain(repo, { ref, tip }, held);
  const added = connected || !held ? commits : await withNewContent(repo, commits, ref, held);
  const refused: RefusedCommit[] = [];
  let done = 0;
  for await (const batch of readBatches(repo, added, ref)) {
    const signatures = await readSignatures(
      repo,
      batch.map(({ commit }) => commit),
    );
    for (const { commit, record } of batch) {
      const author = isUnreadable(record) ? undefined : record.author.email;
      const reason = await faultOf(repo, key, commit, signatures.get(commit), author);
      if (reason) refused.push({ authorKey: key, commit, id: record.id, reason });
    }
    repo.reporter.progress("Checking signatures", (done += batch.length), added.length);
  }
  return refused;
}

/** Why a commit that holds no record cannot be shown to be an author's, if it cannot. */
export async function signatureFault(
  repo: Repository,
  key: string,
  commit: string,
): Promise<string | undefined> {
  return faultOf(repo, key, commit, (await readSignatures(repo, [commit])).get(commit));
}

/** A rewrite on either side gives records that we hold other hashes, but the same trees. */
async function withNewContent(
  repo: Repository,
  commits: string[],
  ref: string,
  held: string,
): Promise<string[]> {
  const treesOf = async (all: string[]): Promise<(string | null)[]> => {
    const trees: (string | null)[] = [];
    for (const batch of chunksOf(all, 256))
      trees.push(
        ...(await Promise.all(batch.map((each) => repo.objects.resolve(`${each}^{tree}`)))),
      );
    return trees;
  };
  const known = new Set(await treesOf((await walkChain(repo, { ref, tip: held }, null)).commits));
  const trees = await treesOf(commits);
  return commits.filter((_, at) => !trees[at] || !known.has(trees[at]));
}

async function faultOf(
  repo: Repository,
  key: string,
  commit: string,
  { status, signer }: Signature = { status: "N", signer: "" },
  author?: string,
): Promise<string | undefined> {
  if (status !== "G") return FAULTS[status] ?? FAULTS.N;
  const addresses = addressesOf(repo, signer);
  const signedBy = `it is signed by '${shown(signer)}'`;
  if (!addresses.some((address) => authorKey(address) === key))
    return `${signedBy}, whose ref this is not`;
  // Views show the author that a record names, whichever ref it is on.
  if (author !== undefined && !addresses.includes(author.trim().toLowerCase()))
    return `${signedBy}, but names <${shown(author)}> as its author`;
  return (await meetsTrustLevel(repo, commit)) ? undefined : FAULTS.U;
}

const shown = (text: string): string => truncate(oneLine(text), 100);

/** The address of an ssh principal or an OpenPGP user id, and the others that it may sign for. */
function addressesOf(repo: Repository, signer: string): string[] {
  const own = (/<([^<>]+)>$/.exec(signer)?.[1] ?? signer).toLowerCase();
  const others = repo.config.all("checkpoint.signsFor").flatMap((setting) => {
    const [, who, address = ""] = /^(.*\S)\s+(\S+)$/.exec(setting.trim().toLowerCase()) ?? [];
    return who === own ? address : [];
  });
  return [own, ...others];
}

/** `kxqvmzrtwlnopsuy (commit 1a2b3c4d5e6f): its key is not trusted` */
export function describeRefusal({ id, commit, reason }: RefusedCommit): string {
  return `${id ?? "a record"} (commit ${commit.slice(0, 12)}): ${reason}`;
}
