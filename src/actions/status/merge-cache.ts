import type { Repository } from "../../git/repository.js";
import { readCache, writeCache } from "../../stores/cache.js";

const MAX_VERDICTS = 5000;

/**
 * Remembers which branches were merged, since proving that one was not takes its diffs. A verdict
 * is filed under a name that changes when its branch does.
 */
export class MergeCache {
  private readonly verdicts = new Map<string, boolean>();
  private hasChanged = false;

  private constructor(
    private readonly repo: Repository,
    private readonly header: string,
  ) {}

  /**
   * `tips` are the main lines' commits, and `evidence` changes when anything else may show a new
   * merge. Old merges still count if `stillHolds` finds the old tips in the main lines.
   */
  static async read(
    repo: Repository,
    { tips, evidence }: { tips: readonly string[]; evidence: string },
    stillHolds: (oid: string) => Promise<boolean>,
  ): Promise<MergeCache> {
    const cache = new MergeCache(repo, [evidence, ...tips].join(" "));
    const [header = "", ...lines] = readCache(repo, "mergedBranches").split("\n");
    const isCurrent = header === cache.header;
    const moved = header.split(" ").filter((oid, at) => at > 0 && !tips.includes(oid));
    if (!(await Promise.all(moved.map(stillHolds))).every(Boolean)) return cache;
    for (const line of lines) {
      if (line.endsWith("=merged")) cache.verdicts.set(line.slice(0, -"=merged".length), true);
      else if (isCurrent && line.endsWith("=open"))
        cache.verdicts.set(line.slice(0, -"=open".length), false);
    }
    cache.hasChanged = !isCurrent && cache.verdicts.size > 0;
    return cache;
  }

  get(name: string): boolean | undefined {
    return this.verdicts.get(name);
  }

  set(name: string, isMerged: boolean): void {
    this.verdicts.set(name, isMerged);
    this.hasChanged = true;
  }

  save(): void {
    if (!this.hasChanged) return;
    const lines = Array.from(this.verdicts, ([name, is]) => `${name}=${is ? "merged" : "open"}`);
    writeCache(
      this.repo,
      "mergedBranches",
      [this.header, ...lines.slice(-MAX_VERDICTS)].join("\n"),
    );
  }
}
