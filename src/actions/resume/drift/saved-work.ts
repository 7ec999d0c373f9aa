import type { Entry } from "../../../entry/schema.js";
import { projectionMatcher } from "../../../formats/list.js";
import type { Repository } from "../../../git/repository.js";
import type { Version } from "../../../git/status.js";
import { isFromElsewhere } from "../../../worktree/rescue/carried.js";
import { readManifest, type DiskVersion } from "../../../worktree/rescue/manifest.js";
import { versionInMark } from "../../../worktree/rescue/marks.js";
import type { RescueStore } from "../../../worktree/rescue/store.js";
import { isSafeName, nameOf, pathOf } from "../../../worktree/rescue/work-tree.js";

/** What is known of a file that was dirty. Undefined stands for not known, and null for absent. */
export interface KnownFile {
  name: string;
  work: DiskVersion | null | undefined;
  base: Version | null | undefined;
  staged?: Version | null;
  mark?: string;
  /** Whether the rescue store lists it. */
  kept: boolean;
}

/** The files that were dirty at a checkpoint: from the store, else from the entry's own list. */
export function savedWork(repo: Repository, store: RescueStore, entry: Entry): KnownFile[] {
  // A commit's entry lists the files of that commit.
  if (entry.kind === "commit") return [];
  const kept = readManifest(store, entry) ?? [];
  const files = new Map<string, KnownFile>(
    kept.map((file) => [file.name, { ...file, kept: true }]),
  );
  // What stayed on another machine was never here to be lost.
  if (isFromElsewhere(repo, entry)) return [...files.values()];
  // The entry spells a name that is not UTF-8 in a lossy way.
  const listed = new Set(kept.map(({ name }) => pathOf(name)));
  const isProjection = projectionMatcher(repo);
  const add = (path: string, known: Pick<KnownFile, "work" | "base" | "mark">): void => {
    if (listed.has(path) || (isProjection(path) && !known.mark) || !isSafeName(path)) return;
    files.set(nameOf(path), { name: nameOf(path), ...known, kept: false });
  };
  // What a restore saves about itself is not a list of uncommitted work.
  const changes = entry.automatic === "restore" ? [] : (entry.git?.changes ?? []);
  for (const [at, { status, path, from }] of changes.entries()) {
    const mark = entry.rescue?.marks?.[at];
    const work = mark ? versionInMark(mark) : /^(D |.D)$/.test(status) ? null : undefined;
    const isNew = status === "??" && !files.has(nameOf(path));
    add(path, { work, base: isNew ? null : undefined, mark });
    if (from !== undefined && status.includes("R") && !files.has(nameOf(from))) {
      add(from, { work: null, base: undefined });
    }
  }
  return [...files.values()];
}
