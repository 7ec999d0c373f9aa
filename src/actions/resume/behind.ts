import type { Entry } from "../../entry/schema.js";
import { listReadableCommits } from "../../git/revisions.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { chunksOf } from "../../support/lists.js";
import { tipOf } from "../../threads/branches.js";
import { findLinks } from "../../threads/links.js";

/** Finding the commits of a file walks the whole history, which a brief cannot wait for. */
const RECENT_COMMITS = 500;

/** Finds the checkpoints with items that are linked to some files' commits, or saved just after. */
export async function entriesBehind(
  log: Log,
  tip: string | null,
  paths: readonly string[],
  depth = RECENT_COMMITS,
): Promise<Entry[]> {
  if (!tip) return [];
  const { repo } = log;
  const floor = Number.isFinite(depth) ? await repo.objects.resolve(`${tip}~${depth}`) : null;
  const all = await listReadableCommits(repo, { from: tip, not: floor ? [floor] : [], paths });
  const found: Entry[] = [];
  for (const commits of chunksOf(all, 256)) {
    const anyOf = commits.map(key.commit);
    const links = await findLinks(log, { anyOf });
    const ids = links.flatMap(({ record }) => record.entries);
    // Work that is uncommitted, or on a branch that has only begun, is about something else.
    const isAboutCommit = (entry: Entry): boolean =>
      ids.includes(entry.id) || (entry.git?.changes.length === 0 && tipOf(entry)?.own !== false);
    found.push(
      ...(await log.list({
        keys: [key.hasItems],
        anyOf: [...anyOf, ...ids.map(key.id)],
        where: isAboutCommit,
      })),
    );
  }
  return found;
}
