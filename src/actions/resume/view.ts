import type { Entry } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import type { Log } from "../../log/log.js";
import { errorText } from "../../support/errors.js";
import { placeOfHead } from "../../threads/in-force.js";
import { placeNamed, type Place } from "../../threads/place.js";
import { otherWorktreeOf, readPresent, type Present } from "../../worktree/present.js";
import { driftOfBranch, driftSince, noDrift, stateNow, type Drift } from "./drift/drift.js";

/** The branch that a brief is about, and its files if it is checked out here. */
export interface View {
  repo: Repository;
  place: Place;
  isCheckedOut: boolean;
  present: Present | null;
  /** Why there is no `present`, though the branch is the current one. */
  problem?: string;
}

export async function openView(
  repo: Repository,
  opening: Promise<Log>,
  branch: string | undefined,
): Promise<View> {
  const [log, found] = await Promise.all([opening, readPresent(repo).catch(errorText)]);
  const present = typeof found === "string" ? null : found;
  const here = present
    ? { branch: present.status.branch, tip: present.status.head }
    : await placeOfHead(log);
  const place =
    branch === undefined || branch === here.branch ? here : await placeNamed(log, branch);
  if (place.branch !== here.branch) return { repo, place, isCheckedOut: false, present: null };
  const problem = typeof found === "string" ? found : "there is no git work tree here";
  return { repo, place: here, isCheckedOut: true, present, problem };
}

/** What has changed since a checkpoint, or how things are when there is none. */
export async function driftIn(
  { repo, place, isCheckedOut, present, problem }: View,
  entry: Entry | undefined,
): Promise<Drift> {
  if (present) return entry ? driftSince(present, entry) : stateNow(present);
  if (isCheckedOut || !entry) return noDrift(entry && problem);
  const other = await otherWorktreeOf(repo, entry);
  if (other?.status.branch !== place.branch) return driftOfBranch(repo, place, entry);
  return { ...(await driftSince(other, entry)), worktree: other.repo.root };
}
