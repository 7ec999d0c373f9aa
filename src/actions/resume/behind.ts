import type { Entry, Link } from "../../entry/schema.js";
import { LITERAL_PATHS } from "../../git/commits.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { chunksOf, collect } from "../../support/lists.js";
import { tipOf } from "../../threads/branches.js";

/** Finding the commits of a file walks the whole history, which a brief cannot wait for. */
const RECENT_COMMITS = 500;

/** The checkpoints with items that were linked to the commits of some files, or saved just after one. */
export async function entriesBehind(
  log: Log,
  tip: string | null,
  paths: readonly string[],
  depth = RECENT_COMMITS,
): Promise<Entry[]> {
  if (!tip) return [];
  const { repo } = log;
  const floor = Number.isFinite(depth) ? await repo.objects.resolve(`${tip}~${depth}`) : null;
  const { stdout } = await repo.tryGit(
    ["rev-list", tip, ...(floor ? [`^${floor}`] : []), "--", ...paths],
    LITERAL_PATHS,
  );
  const found: Entry[] = [];
  for (const commits of chunksOf(stdout.toString().split("\n").filter(Boolean), 256)) {
    const anyOf = commits.map(key.commit);
    const links = await collect(log.records.find({ keys: [key.kind("link")], anyOf }, 256));
    const ids = links.flatMap(({ record }) => (record as Link).entries);
    // Work that is uncommitted, or on a branch that has only begun, is about something else.
    const looksBack = (entry: Entry): boolean =>
      ids.includes(entry.id) || (entry.git?.changes.length === 0 && tipOf(entry)?.own !== false);
    found.push(
      ...(await log.list({
        keys: [key.hasItems],
        anyOf: [...anyOf, ...ids.map(key.id)],
        where: looksBack,
      })),
    );
  }
  return found;
}
