import type { Entry } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import type { Version } from "../../git/status.js";
import { withScratchFolder } from "../../support/scratch-folder.js";
import { readContent } from "../../worktree/rescue/content.js";
import { Filters } from "../../worktree/rescue/filters.js";
import { hasCrlf } from "../../worktree/rescue/line-ends.js";
import type { SavedFile } from "../../worktree/rescue/manifest.js";
import { ScratchObjects, type Leaf } from "../../worktree/rescue/scratch-objects.js";
import { select, type Selection } from "./select.js";
import { RescueStore } from "../../worktree/rescue/store.js";
import { MODE, pathOf } from "../../worktree/rescue/work-tree.js";

export interface SavedChange {
  path: string;
  /** Where a renamed file came from. */
  from?: string;
  /** Lines, or null for a binary file. */
  added: number | null;
  deleted: number | null;
}

export interface SavedDiff {
  checkpoint: Entry;
  files: SavedChange[];
  /** From each file's base to its saved version, as `git apply` takes it. */
  patch: Buffer;
  /** As `git diff --stat` prints it. */
  stat: string;
  /** Files that are left out because their content is no longer kept, or their filter failed. */
  unavailable: string[];
}

/** The uncommitted work that a checkpoint holds. Nothing is written inside the repository. */
export async function diffSaved(repo: Repository, selection: Selection = {}): Promise<SavedDiff> {
  const { entry, files } = await select(repo, selection);
  return withScratchFolder(async (folder) => {
    const objects = new ScratchObjects(repo, folder);
    const filters = new Filters(
      repo,
      files.map(({ name }) => name),
    );
    const [before, after, unavailable]: [Leaf[], Leaf[], string[]] = [[], [], []];
    for (const file of files) {
      const sides = await addSides({ repo, objects, filters }, file, selection.staged ?? false);
      if (!sides) unavailable.push(pathOf(file.name));
      if (sides?.[0]) before.push({ ...sides[0], name: file.name });
      if (sides?.[1]) after.push({ ...sides[1], name: file.name });
    }
    const trees = [objects.addTree(before), objects.addTree(after)];
    const diff = (...format: string[]): Promise<Buffer> =>
      objects.git(["diff-tree", "-r", "-M", ...format, ...trees]);
    const [patch, stat, counts] = await Promise.all([
      diff("--patch", "--binary"),
      diff("--stat", "--summary"),
      diff("--numstat", "-z"),
    ]);
    const changes = parseCounts(counts.toString());
    return { checkpoint: entry, files: changes, patch, stat: stat.toString(), unavailable };
  });
}

function parseCounts(output: string): SavedChange[] {
  const lines = output.matchAll(/([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g);
  const count = (text = "-"): number | null => (text === "-" ? null : Number(text));
  return Array.from(lines, ([, added, deleted, from, path = ""]) => ({
    path,
    ...(from !== undefined && { from }),
    added: count(added),
    deleted: count(deleted),
  }));
}

interface Comparison {
  repo: Repository;
  objects: ScratchObjects;
  filters: Filters;
}

/** Adds a file's base and saved version. Null when the content of either cannot be had. */
async function addSides(
  { repo, objects, filters }: Comparison,
  file: SavedFile,
  staged: boolean,
): Promise<(Version | null)[] | null> {
  const store = new RescueStore(repo);
  const saved = staged ? (file.staged ?? null) : file.work;
  const [base, work] = await Promise.all(
    [file.base, saved].map(async (version) =>
      version ? readContent(repo, store, version.oid) : undefined,
    ),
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
