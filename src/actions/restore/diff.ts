import type { Entry } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { withScratchObjects } from "../../git/scratch-objects.js";
import type { ChangedLines, Leaf, ScratchObjects, TreeDiff } from "../../git/scratch-objects.js";
import type { Version } from "../../git/status.js";
import { Filters } from "../../worktree/rescue/filters.js";
import { hasCrlf } from "../../worktree/rescue/line-ends.js";
import type { SavedFile } from "../../worktree/rescue/manifest.js";
import { RescueStore } from "../../worktree/rescue/store.js";
import { MODE, pathOf } from "../../worktree/rescue/work-tree.js";
import { checkBase } from "./base.js";
import { select, type Selection } from "./select.js";

export type SavedChange = ChangedLines;

/** The difference from each file's base to its saved version. */
export interface SavedDiff extends TreeDiff {
  checkpoint: Entry;
  /** Files that are left out because their content is no longer kept, or their filter failed. */
  unavailable: string[];
}

/** The uncommitted work that a checkpoint holds. Nothing is written inside the repository. */
export async function diffSaved(repo: Repository, selection: Selection = {}): Promise<SavedDiff> {
  const selected = await select(repo, selection);
  await checkBase(selected, { required: false });
  const { entry, files } = selected;
  return withScratchObjects(repo, async (objects) => {
    const names = files.map(({ name }) => name);
    const store = new RescueStore(repo);
    const filters = new Filters(repo, names);
    const [before, after, unavailable]: [Leaf[], Leaf[], string[]] = [[], [], []];
    for (const file of files) {
      const sides = await addSides(
        { repo, store, objects, filters },
        file,
        selection.staged ?? false,
      );
      if (!sides) unavailable.push(pathOf(file.name));
      if (sides?.[0]) before.push({ ...sides[0], name: file.name });
      if (sides?.[1]) after.push({ ...sides[1], name: file.name });
    }
    return { checkpoint: entry, ...(await objects.diff(before, after)), unavailable };
  });
}

interface Comparison {
  repo: Repository;
  store: RescueStore;
  objects: ScratchObjects;
  filters: Filters;
}

/** Adds a file's base and saved version. Null when the content of either cannot be had. */
async function addSides(
  { repo, store, objects, filters }: Comparison,
  file: SavedFile,
  staged: boolean,
): Promise<(Version | null)[] | null> {
  const saved = staged ? (file.staged ?? null) : file.work;
  const [base, work] = await Promise.all(
    [file.base, saved].map(async (version) => (version ? store.readBlob(version.oid) : undefined)),
  );
  if (base === null || work === null) return null;
  if (base) objects.addBlob(base);
  if (!saved || !work) return [file.base, null];
  const mode = repo.config.boolean("core.fileMode", true) ? saved.mode : plainMode(file, saved);
  const isRaw = !staged && saved.mode !== MODE.link;
  const content = isRaw ? await asPatched(filters, file.name, work, base) : work;
  return content && [file.base, { mode, oid: objects.addBlob(content) }];
}

/** A file as a patch must give it: `git apply` cleans what it reads and smudges what it writes. */
async function asPatched(
  filters: Filters,
  name: string,
  work: Buffer,
  base: Buffer | undefined,
): Promise<Buffer | null> {
  const hasOtherLineEnds = hasCrlf(work) && !base?.includes("\r");
  if (!hasOtherLineEnds && !(await filters.converts(name))) return work;
  const cleaned = await filters.clean(name, work);
  const isUnchanged = cleaned && base?.equals(cleaned);
  // A new pointer would name content that LFS was never given, and its smudge lets content through.
  return !isUnchanged && (await filters.isLfs(name)) ? work : cleaned;
}

/** Where the executable bit means nothing, a file keeps the mode that git knows it by. */
function plainMode({ base }: SavedFile, saved: Version): string {
  if (saved.mode === MODE.link) return saved.mode;
  return base?.mode ?? MODE.file;
}
