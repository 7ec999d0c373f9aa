import type { Skipped } from "../../entry/fields/resume.js";
import type { StatusItem, Version } from "../../git/status.js";
import type { SavedFile } from "./manifest.js";
import { MODE, nameOf, parentOf } from "./work-tree.js";

export type DirtyFile = Omit<SavedFile, "work">;

const BLOB_MODES: readonly string[] = Object.values(MODE);

export const blobOrNull = (version?: Version | null): Version | null =>
  version && BLOB_MODES.includes(version.mode) ? version : null;

/** A repository inside the work tree. We keep none of its files. */
export const isNested = ({ submodule, path }: StatusItem): boolean =>
  submodule === true || path.endsWith("/");

/** The paths in some status lines, by name. A rename is a deletion and a new file. */
export function dirtyFiles(items: readonly StatusItem[]): Map<string, DirtyFile> {
  const files = new Map<string, DirtyFile>();
  // A path may have two lines, as after `git rm --cached`, and the tracked one knows more.
  const add = (name: string, base: Version | null, staged?: Version | null): void => {
    const known = files.get(name);
    const file: DirtyFile = { ...known, name, base: known?.base ?? base };
    if (staged !== undefined) file.staged = known?.staged ?? staged;
    files.set(name, file);
  };
  for (const { status, path, pathBytes, from, fromBytes, head, index, conflicted } of items) {
    const isStaged = !conflicted && !" ?".includes(status.charAt(0));
    const base = blobOrNull(head);
    const staged = isStaged ? blobOrNull(index) : undefined;
    if (from === undefined) add(nameOf(path, pathBytes), base, staged);
    else {
      const inIndex = "RC".includes(status.charAt(0));
      add(nameOf(path, pathBytes), null, inIndex ? staged : undefined);
      if (status.includes("R")) add(nameOf(from, fromBytes), base, inIndex ? null : staged);
    }
  }
  return files;
}

/**
 * Sets aside the folders that hold more than `maxFiles` untracked files. They are dependencies or
 * build output, and an arbitrary part of one is of no use to anybody.
 */
export function withoutLargeFolders(
  items: StatusItem[],
  maxFiles: number,
): [StatusItem[], Skipped[]] {
  if (items.length <= maxFiles) return [items, []];
  const folders = new Map<string, Folder>();
  const folderAt = (path: string): Folder => {
    let folder = folders.get(path);
    if (folder) return folder;
    folder = { path, files: 0, children: [], parent: path ? folderAt(parentOf(path)) : undefined };
    folder.parent?.children.push(folder);
    folders.set(path, folder);
    return folder;
  };
  const top = folderAt("");
  let last = top;
  const homes = items.map(({ status, path }) => {
    if (status !== "??") return top;
    // Neighbours mostly share a folder, which spares a look-up for each of thousands of files.
    const parent = parentOf(path);
    if (parent !== last.path) last = folderAt(parent);
    last.files++;
    return last;
  });
  // A folder is always listed after its parent.
  const inOrder = [...folders.values()].slice(1);
  for (const folder of inOrder.toReversed()) {
    skipIfLarge(folder, maxFiles);
    if (!folder.isSkipped && folder.parent) folder.parent.files += folder.files;
  }
  const skipped = inOrder
    .filter(({ isSkipped }) => isSkipped)
    .map(({ path, files }) => ({
      path: `${path}/`,
      reason: "past checkpoint.rescueMaxFiles",
      files,
    }));
  for (const folder of inOrder) folder.isSkipped ||= folder.parent?.isSkipped;
  return [items.filter((_, at) => !homes[at]?.isSkipped), skipped];
}

interface Folder {
  path: string;
  /** The untracked files in and under it, except those in a skipped folder. */
  files: number;
  parent: Folder | undefined;
  children: Folder[];
  isSkipped?: boolean;
}

/** When a few subfolders hold nearly all the files, only they are skipped. */
function skipIfLarge(folder: Folder, maxFiles: number): void {
  if (folder.files <= maxFiles) return;
  const large = folder.children.filter(
    ({ files, isSkipped }) => !isSkipped && files > maxFiles / 10,
  );
  const rest = large.reduce((left, { files }) => left - files, folder.files);
  if (rest === 0 || rest > maxFiles / 10) folder.isSkipped = true;
  else {
    for (const child of large) child.isSkipped = true;
    folder.files = rest;
  }
}
