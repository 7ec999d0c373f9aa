import type { Entry, Tombstone } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { append, newHeader } from "../../log/append.js";
import { findById } from "../../log/find.js";
import { UserError } from "../../support/errors.js";
import { dropOwn, ownCarried } from "../share/files/keep.js";
import { exclusively } from "../share/lock.js";

/** Appends a tombstone, which hides one of the user's entries from every view. Returns the entry. */
export async function forgetCheckpoint(repo: Repository, id: string): Promise<Entry> {
  let entry: Entry | undefined;
  await append<Tombstone>(
    repo,
    async (log) => {
      entry = await findById(log, id);
      if (!log.isOwn(entry)) throw notTheAuthor(entry);
      return [{ record: { ...newHeader(repo), kind: "tombstone", target: entry.id } }];
    },
    { pulled: true },
  );
  await forgetFiles(repo, (entry as Entry).id);
  return entry as Entry;
}

async function forgetFiles(repo: Repository, id: string): Promise<void> {
  if (!ownCarried(repo).some((row) => row.id === id)) return;
  for (const { remote } of await exclusively(repo, () => dropOwn(repo, [id]))) {
    if (remote === null) continue;
    repo.reporter.warn(
      `the uncommitted files of ${id} stay on the remote until your next push`,
      `run 'git checkpoint push ${remote.startsWith("url-") ? "<URL>" : remote}'`,
    );
  }
}

export function notTheAuthor({ id, author }: Entry): UserError {
  return new UserError(`checkpoint ${id} is ${author.name}'s, and only its author can forget it`, {
    hint: "ask them to forget it and push",
  });
}
