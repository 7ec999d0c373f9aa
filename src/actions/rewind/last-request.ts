import type { Repository } from "../../git/repository.js";
import { readCache, writeCache } from "../../stores/cache.js";
import { isObject, tryParseJson } from "../../support/json.js";

/** How this worktree stood when an agent was last given a request. */
export interface LastRequest {
  /** The checkpoint that holds it. Absent while it is being saved, and if that failed. */
  id?: string;
  manifest?: string;
  /** Changes when HEAD or an uncommitted file does. */
  stamp?: string;
  /** The checkpoint of the last earlier request at which the files were different. */
  previous?: string;
}

export function readLastRequest(repo: Repository): LastRequest {
  const stored = tryParseJson(readCache(repo, "lastRequest"));
  const fields = isObject(stored) ? Object.entries(stored) : [];
  const isWord = (value: unknown): boolean => typeof value === "string" && /^\w+$/.test(value);
  return Object.fromEntries(fields.filter(([, value]) => isWord(value)));
}

export function writeLastRequest(repo: Repository, request: LastRequest): void {
  writeCache(repo, "lastRequest", JSON.stringify(request));
}
