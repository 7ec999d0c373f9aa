import type { Skipped } from "../../entry/fields/resume.js";
import type { StatusItem, Version } from "../../git/status.js";
import type { SavedFile } from "./manifest.js";
import { MODE, nameOf, parentOf } from "./work-tree.js";

export type DirtyFile = Omit<SavedFile, "work">;

const BLOB_MODES: readonly string[] = Object.values(MODE);

const blobOrNull = (version?: Version): Version | null =>
  version && BLOB_MODES.includes(version.mode) ? version : null;

/** A repository inside the work tree. Its files are its own business. */
export const isNested = ({ submodule, path }: StatusItem): boolean =>
  submodule === true || path.endsWith("/");

/** The paths that status lines speak of, by name. A rename is a deletion and a new file. */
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
 * Sets aside the deepest folders that each hold more than `most` untracked files. They are
 * dependencies or build output, and an arbitrary part of one is of no use to anybody.
 */
export function withoutCrowds(items: StatusItem[], most: number): [StatusItem[], Skipped[]] {
  if (items.length <= most) return [items, []];
  const sizes = new Map<string, number>();
  const folders = items.map(({ status, path }) => (status === "??" ? parentOf(path) : ""));
  for (const folder of folders) sizes.set(folder, (sizes.get(folder) ?? 0) + 1);
  // A map's iterator also visits the parents that are added on the way.
  for (const folder of sizes.keys()) sizes.set(parentOf(folder), sizes.get(parentOf(folder)) ?? 0);
  sizes.delete("");
  const deepestFirst = [...sizes.keys()].sort((a, b) => b.length - a.length);
  const crowded = new Set<string>();
  const skipped: Skipped[] = [];
  for (const folder of deepestFirst) {
    const files = sizes.get(folder) ?? 0;
    if (files > most) {
      crowded.add(folder);
      skipped.push({ path: `${folder}/`, reason: "past checkpoint.rescueMaxFiles", files });
    } else sizes.set(parentOf(folder), (sizes.get(parentOf(folder)) ?? 0) + files);
  }
  for (const folder of deepestFirst.reverse()) {
    if (crowded.has(parentOf(folder))) crowded.add(folder);
  }
  return [items.filter((_, at) => !crowded.has(folders[at] ?? "")), skipped];
}
