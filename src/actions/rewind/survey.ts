import type { Stats } from "node:fs";
import { renderedFiles } from "../../formats/list.js";
import { SUBMODULE_MODE, type IndexEntry } from "../../git/listings.js";
import { ignoredUnder } from "../../git/past-rules.js";
import type { Version } from "../../git/status.js";
import { errorText } from "../../support/errors.js";
import type { Present } from "../../worktree/present.js";
import { dirtyFiles } from "../../worktree/rescue/dirty.js";
import { withoutRendered } from "../../worktree/rescue/keep.js";
import { isSafeName, nameOf, pathOf } from "../../worktree/rescue/work-tree.js";
import type { CurrentFiles } from "../restore/current.js";
import { skip, UNSAFE, type Outcome, type Step } from "../restore/step.js";
import type { Past, SavedTree } from "./saved-tree.js";

/** The two ends of a rewind. */
export interface Ends {
  present: Present;
  saved: SavedTree;
  atHead: ReadonlyMap<string, Version>;
  index: ReadonlyMap<string, IndexEntry>;
}

/** A path that a rewind may write or remove. */
export interface Candidate {
  name: string;
  past: Extract<Past, { was: "kept" | "committed" | "unlisted" }>;
  stat: Stats | null;
  /** Why it must be left as it is, should it turn out to differ. */
  protection?: string;
}

export const leave = (note?: string): Outcome => ({ action: "unchanged", note });

export const unreadStep = (name: string, outcome: Outcome): Step => ({
  name,
  current: null,
  head: null,
  ...outcome,
});

const REPOSITORY = "it belongs to a submodule or another repository";
const NOT_KEPT = "the checkpoint did not keep it";
const OVERLOOKED = "it is outside the sparse checkout, or git is told to overlook it";

/** Every name at which the work tree may differ from the checkpoint. */
export function namesThatMayDiffer({ present, saved, atHead }: Ends): string[] {
  const names = new Set(saved.uncommittedNames());
  if (saved.isPartial) return [...names];
  for (const name of dirtyFiles(present.status.items).keys()) names.add(name.replace(/\/$/, ""));
  if (atHead !== saved.committed) {
    for (const name of [...atHead.keys(), ...saved.committed.keys()]) {
      if (isChangedByCommits({ saved, atHead }, name)) names.add(name);
    }
  }
  return [...names];
}

export function isChangedByCommits(ends: Pick<Ends, "saved" | "atHead">, name: string): boolean {
  const [then, now] = [ends.saved.committed.get(name), ends.atHead.get(name)];
  return then?.oid !== now?.oid || then?.mode !== now?.mode;
}

/** Sets aside, without reading them, the paths that are not a rewind's to touch. */
export async function survey(
  ends: Ends,
  onDisk: CurrentFiles,
  names: readonly string[],
): Promise<{ settled: Step[]; candidates: Candidate[] }> {
  const { present, saved } = ends;
  const { repo, status } = present;
  const rendered = renderedFiles(repo);
  const work = new Set(await withoutRendered(repo, status.items, rendered));
  const onlyRendered = status.items.filter((item) => !work.has(item));
  const ours = new Set(onlyRendered.map(({ path, pathBytes }) => nameOf(path, pathBytes)));
  const untracked = new Set(
    status.items.flatMap((item) => (item.status === "??" ? nameOf(item.path, item.pathBytes) : [])),
  );

  const sort = (name: string): Outcome | Candidate => {
    if (!isSafeName(name)) return skip(UNSAFE);
    const [past, stat, indexed] = [saved.at(name), onDisk.stat(name), ends.index.get(name)];
    if (past.was === "repository") {
      const hasMoved = !!stat || isChangedByCommits(ends, name);
      return leave(hasMoved ? REPOSITORY : undefined);
    }
    if (indexed?.mode === SUBMODULE_MODE || untracked.has(`${name}/`)) {
      return "version" in past && past.version ? skip(REPOSITORY) : leave(REPOSITORY);
    }
    // What a render wrote follows the log, which a rewind does not change.
    if (stat && ours.has(name) && past.was !== "kept") return leave();
    if (past.was === "unkept") {
      const isSame = stat ? saved.seemsUntouched(stat, past.mark) : rendered.owns(pathOf(name));
      return isSame ? leave() : skip(NOT_KEPT);
    }
    const candidate = { name, past, stat };
    if (saved.isPartial) return candidate;
    if (indexed?.isOverlooked) return { ...candidate, protection: OVERLOOKED };
    const isIgnored = stat && !indexed && !untracked.has(name);
    return isIgnored ? { ...candidate, protection: "it is ignored now" } : candidate;
  };

  const [settled, found]: [Step[], Candidate[]] = [[], []];
  for (const name of names) {
    try {
      const sorted = sort(name);
      if ("action" in sorted) settled.push(unreadStep(name, sorted));
      else found.push(sorted);
    } catch (error) {
      settled.push(unreadStep(name, skip(errorText(error))));
    }
  }
  const added = found.flatMap(({ name, past, stat }) =>
    stat && past.was === "unlisted" ? name : [],
  );
  const ignored = await ignoredUnder(repo, await saved.rulesAbove(added, ".gitignore"), added);
  for (const name of ignored) settled.push(unreadStep(name, leave("it was ignored then")));
  return { settled, candidates: found.filter(({ name }) => !ignored.has(name)) };
}
