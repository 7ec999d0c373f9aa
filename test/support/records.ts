import { derivedId } from "../../src/entry/id.js";
import { completeEntry } from "../../src/entry/record.js";
import { writeChain } from "../../src/git/commit-chain.js";
import { formatSignature } from "../../src/git/object-format.js";
import { type Repository } from "../../src/index.js";
import { append, newHeader } from "../../src/log/append.js";

const author = { name: "A. Developer", email: "dev@example.com" };

/** The nth of a series of entries, a minute apart. */
export function entryNumber(number: number, fields = {}) {
  const createdAt = new Date(Date.UTC(2026, 0, 1, 0, number)).toISOString();
  return completeEntry({
    id: derivedId(String(number)),
    createdAt,
    author,
    title: `Entry ${number}`,
    ...fields,
  });
}

/** Appends anything at all to a ref, as another release or a teammate might have. */
export async function plant(repo: Repository, ref: string, records: unknown[]) {
  const drafts = records.map((record) => ({
    subject: "Planted",
    signature: formatSignature(author, "2026-01-01T00:00:00Z"),
    files: [
      ["entry.json", Buffer.from(typeof record === "string" ? record : JSON.stringify(record))],
    ] as const,
  }));
  const tip = await writeChain(repo, await repo.objects.resolve(ref), drafts);
  await repo.git(["update-ref", "--create-reflog", ref, tip as string]);
  return tip as string;
}

/** Ties entries to any commit, as the post-commit hook does to the commit that it sees. */
export async function appendLink(repo: Repository, fields: { commit: string; entries: string[] }) {
  await append(repo, () => [{ record: { ...newHeader(repo), kind: "link", ...fields } }]);
}
