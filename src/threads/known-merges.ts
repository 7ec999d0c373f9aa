import type { Repository } from "../git/repository.js";
import { readCache, writeCache } from "../stores/cache.js";

const MAX_REMEMBERED = 50_000;

/**
 * Remembers which commit brought each checkpoint into a history. The evidence of a squash does not
 * last: git expires the reflog of a deleted branch, and then prunes its commits.
 */
export class KnownMerges {
  private text: string | undefined;
  private added = "";

  constructor(private readonly repo: Repository) {}

  commitsOf(id: string): string[] {
    const text = (this.text ??= readCache(this.repo, "mergedBy"));
    const commits: string[] = [];
    for (let at = text.indexOf(id); at >= 0; at = text.indexOf(id, at + 1)) {
      commits.push(text.slice(at + id.length + 1, text.indexOf("\n", at)));
    }
    return commits.filter((oid) => /^[0-9a-f]{40,64}$/.test(oid));
  }

  add(id: string, commit: string): void {
    if (!this.commitsOf(id).includes(commit)) this.added += `${id} ${commit}\n`;
  }

  save(): void {
    if (this.added === "") return;
    const lines = (readCache(this.repo, "mergedBy") + this.added).split("\n");
    writeCache(this.repo, "mergedBy", lines.slice(-MAX_REMEMBERED).join("\n"));
    [this.text, this.added] = [undefined, ""];
  }
}
