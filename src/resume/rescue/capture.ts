import type { Entry } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import type { Observation } from "../../saving/git-state.js";

/** Keeps the uncommitted files, and says what the entry should record about them. */
export function captureWork(
  _repo: Repository,
  _entry: Entry,
  _seen: Observation,
): Promise<Entry["rescue"]> {
  return Promise.resolve(undefined);
}
