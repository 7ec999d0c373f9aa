import type { Skipped } from "../../entry/fields/resume.js";
import type { StatusItem, Version } from "../../git/status.js";
import type { StatusLines } from "../../git/status-lines.js";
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
  items: StatusLines,
  maxFiles: number,
): [StatusItem[], Skipped[]] {
  if (items.length <= maxFiles) return [items.slice(), []];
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
  // Neighbours mostly share a folder, so thousands of files make few runs.
  const runs: { home: Folder; start: number; end: number }[] = [];
  for (let start = 0, end; start < items.length; start = end) {
    const { status, path } = items.at(start) as StatusItem;
    const home = status === "??" ? folderAt(parentOf(path)) : top;
    end = home === top ? start + 1 : endOfSiblings(items, start, `${home.path}/`);
    home.files += end - start;
    runs.push({ home, start, end });
  }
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
  const kept = runs.flatMap(({ home, start, end }) =>
    home.isSkipped ? [] : items.slice(start, end),
  );
  return [kept, skipped];
}

/** Where the untracked files that are directly in a folder stop following each other. */
function endOfSiblings(items: StatusLines, start: number, folder: string): number {
  let end = start + 1;
  for (; end < items.length; end++) {
    const { status, path } = items.at(end) as StatusItem;
    if (status !== "??" || !path.startsWith(folder) || path.includes("/", folder.length)) break;
  }
  return end;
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
