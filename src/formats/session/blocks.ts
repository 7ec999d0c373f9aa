import { IN_FORCE_LISTS } from "../../entry/items.js";
import type { Entry } from "../../entry/schema.js";
import { firstAuthorOf } from "../../git/file-history.js";
import { fromRoot, isInWorkTree } from "../../git/paths.js";
import type { Repository } from "../../git/repository.js";
import { key } from "../../log/keys.js";
import { openLog, type Log } from "../../log/log.js";
import type { RenderedRange } from "../markers.js";

// The file is committed, so a block may come from another clone and be this one's only copy of
// what it says. Its `from` field names the checkpoints whose notes it shows.

const MAX_SOURCES = 20;
const NO_SOURCES = "none";

/** The `from` field for a block of these entries, which are newest first. */
export function sourcesOf(entries: readonly Entry[]): string {
  const noted = entries.filter((entry) =>
    IN_FORCE_LISTS.some(({ name }) => entry[name].length > 0),
  );
  const ids = noted.slice(0, MAX_SOURCES).map(({ id }) => id);
  return ids.join(",") || NO_SOURCES;
}

/** The blocks that can go without loss, because the logs here have what they show. */
export async function replaceableBlocks(
  repo: Repository,
  path: string,
  blocks: readonly RenderedRange[],
): Promise<RenderedRange[]> {
  let log: Log | undefined;
  const replaceable: RenderedRange[] = [];
  for (const block of blocks) {
    const { from, sum = "" } = block.fields;
    const isKnown =
      from === undefined
        ? await isUsersOwn(repo, path, sum)
        : from === NO_SOURCES || knowsAll((log ??= await openLog(repo)), from.split(","));
    if (isKnown) replaceable.push(block);
  }
  return replaceable;
}

/** A tombstone counts, since what was forgotten must leave the file too. */
function knowsAll({ records }: Log, ids: readonly string[]): boolean {
  return ids.every((id) => !records.rows({ anyOf: [key.id(id), key.target(id)] }).next().done);
}

/** A block without the field is the user's unless someone else committed it. */
async function isUsersOwn(repo: Repository, path: string, sum: string): Promise<boolean> {
  if (!isInWorkTree(repo, path) || !(await repo.objects.resolve("HEAD"))) return true;
  const author = await firstAuthorOf(repo, `sum=${sum}`, fromRoot(repo, path));
  return author === "" || author?.toLowerCase() === repo.author().email.toLowerCase();
}
