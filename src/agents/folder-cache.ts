import { join } from "node:path";
import type { Repository } from "../git/repository.js";
import { readCache, writeCache } from "../stores/cache.js";
import { sha256 } from "../support/hash.js";
import { tryParseJson } from "../support/json.js";
import { objectIn } from "./dialogue/values.js";
import { modified, namesIn } from "./folders.js";

/** Judging fewer files than this is quicker than keeping a cache. */
const MIN_JUDGED = 50;

/** A folder that changed this recently could change again within the same tick of its clock. */
const SETTLING_MS = 2000;

/**
 * Remembers which members of an agent's folders concern this work tree, until a folder changes.
 * Some agents keep all projects together, and say whose a file is only inside it.
 */
export class FolderCache {
  private readonly name: string;
  private readonly known: Record<string, unknown>;
  private readonly current: Record<string, { time: number; names: string[] }> = {};
  private judged = 0;

  constructor(
    private readonly repo: Repository,
    agent: string,
  ) {
    this.name = `${agent}-${sha256(repo.root).slice(0, 16)}.json`;
    this.known = objectIn(tryParseJson(readCache(repo, "transcriptFolders", this.name)));
  }

  /** The paths of a folder's members that pass a test. */
  members(folder: string, test: (path: string, name: string) => boolean): string[] {
    const time = modified(folder);
    if (time === 0) return [];
    const known = objectIn(this.known[folder]);
    const passes = (name: string): boolean => {
      this.judged++;
      return test(join(folder, name), name);
    };
    const names =
      known.time === time && Array.isArray(known.names)
        ? known.names.map(String)
        : namesIn(folder).filter(passes);
    if (Date.now() - time > SETTLING_MS) this.current[folder] = { time, names };
    return names.map((name) => join(folder, name));
  }

  save(): void {
    if (this.judged < MIN_JUDGED) return;
    writeCache(this.repo, "transcriptFolders", JSON.stringify(this.current), this.name);
  }
}
