import type { Repository } from "../git/repository.js";
import { readCache, writeCache } from "../stores/cache.js";
import { groupBy } from "../support/lists.js";

const MAX_REMEMBERED = 50_000;

/** A few of an id's letters as a number, which is quicker to group lines by than the whole id. */
const bucketOf = (id: string): number =>
  (id.charCodeAt(0) << 16) | (id.charCodeAt(14) << 8) | id.charCodeAt(15);

/**
 * Remembers which commit brought each checkpoint into a history. The evidence of a squash does not
 * last: git expires the reflog of a deleted branch, and then prunes its commits.
 */
export class KnownMerges {
  private lines: Map<number, string[]> | undefined;
  private added = "";

  constructor(private readonly repo: Repository) {}

  commitsOf(id: string): string[] {
    // A command asks for hundreds of ids, and each would otherwise be sought in the whole file.
    this.lines ??= groupBy(readCache(this.repo, "mergedBy").split("\n"), bucketOf);
    const commits = (this.lines.get(bucketOf(id)) ?? [])
      .filter((line) => line.startsWith(id))
      .map((line) => line.slice(id.length + 1));
    return commits.filter((oid) => /^[0-9a-f]{40,64}$/.test(oid));
  }

  add(id: string, commit: string): void {
    if (!this.commitsOf(id).includes(commit)) this.added += `${id} ${commit}\n`;
  }

  save(): void {
    if (this.added === "") return;
    const lines = (readCache(this.repo, "mergedBy") + this.added).split("\n");
    writeCache(this.repo, "mergedBy", lines.slice(-MAX_REMEMBERED).join("\n"));
    [this.lines, this.added] = [undefined, ""];
  }
}
