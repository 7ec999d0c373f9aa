import { statSync } from "node:fs";
import type { Repository } from "../../git/repository.js";
import type { Outcome } from "../format.js";
import { renderedRanges } from "../markers.js";
import { TextFile } from "../text-file.js";
import { updateFile } from "../update.js";
import { archivePath, type SnapshotOptions } from "./format.js";
import { slotsOf, type Slot } from "./slots.js";

const MAX_KEPT_ENTRIES = 10;
const MAX_KEPT_LINES = 1000;

/** The newest entry always stays, however long. */
function keptByDefault(file: TextFile, slots: readonly Slot[]): number {
  const fits = ({ end }: Slot): boolean =>
    file.view.slice(0, end).split("\n", MAX_KEPT_LINES + 1).length <= MAX_KEPT_LINES;
  return Math.max(1, slots.slice(0, MAX_KEPT_ENTRIES).filter(fits).length);
}

/** Moves the older entries, as they are, to the top of the archive. */
export function archiveOlder(
  repo: Repository,
  path: string,
  options: SnapshotOptions,
): Promise<Outcome> {
  return updateFile(repo, path, options, async (file, realPath) => {
    const slots = slotsOf(file, renderedRanges(file.view));
    const older = slots.slice(options.keep ?? keptByDefault(file, slots));
    const archived = { path: archivePath(path), entries: older.length };
    const start = older[0]?.start;
    if (start === undefined) return { edits: [], report: { archived } };
    const end = file.view.length;
    const moved = file.excerpt(start, end);
    // The archive is written first, so a kill leaves entries in both files and never in neither.
    await updateFile(repo, archived.path, options, (archive) => {
      const { top, view } = archive;
      const isThere = archive.excerpt(top, view.length).subarray(0, moved.length).equals(moved);
      const edit =
        top < view.length
          ? { start: top, end: top, pieces: [moved, new TextFile(moved).ending()] }
          : archive.insertion(top, [moved]);
      const edits = isThere ? [] : [edit];
      return { edits, mode: statSync(realPath).mode & 0o777 };
    });
    return { edits: [{ start, end, pieces: [] }], report: { archived } };
  });
}
