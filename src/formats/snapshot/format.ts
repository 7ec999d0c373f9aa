import { basename, resolve } from "node:path";
import { fromRoot } from "../../git/paths.js";
import type { Repository } from "../../git/repository.js";
import { plural } from "../../support/text.js";
import type { CommonOptions, Format, FormatFile } from "../format.js";
import { outsideBlocks } from "../markers.js";
import { placeOf } from "../target.js";

export interface SnapshotOptions extends CommonOptions {
  /** snapshot, memory: also adds what was rendered before and has been removed from the file. */
  all?: boolean;
  /** snapshot: moves older entries to snapshot-archive.md. */
  archive?: boolean;
  /** snapshot: how many entries `archive` leaves. */
  keep?: number;
}

export const FILE: FormatFile = { path: "snapshot.md", setting: "checkpoint.snapshotFile" };

export const archivePath = (path: string): string => path.replace(/(\.md)?$/i, "-archive$1");

/** snapshot.md and its archive, as absolute paths. Neither is redacted. */
export function snapshotFiles(repo: Repository): string[] {
  const path = resolve(repo.root, placeOf(repo, FILE));
  return [path, archivePath(path)];
}

export const snapshot = {
  name: "snapshot",
  flags: {
    all: { type: "switch", help: "bring back what was trimmed or left out" },
    archive: { type: "switch", help: "move older entries to snapshot-archive.md" },
    keep: { type: "text", value: "<count>", help: "how many entries --archive leaves" },
  },
  file: FILE,
  settings: [
    [
      "checkpoint.snapshotLimit",
      "the most entries that one `render snapshot` adds; 5,000 by default",
    ],
  ],
  owns(repo) {
    const paths = snapshotFiles(repo).map((path) => fromRoot(repo, path));
    return (path) => paths.includes(path);
  },
  userText: outsideBlocks,
  render: async (repo, options) => (await import("./render.js")).renderSnapshot(repo, options),
  report({ path, added = [], time = "", git, archived }, show) {
    const shown = show(path);
    const place = shown === basename(shown) ? `./${shown}` : shown;
    const several = added.length > 1 ? `, ${added.length} entries added` : "";
    const saved = `📸 Snapshot saved to ${place} (${time})${several}`;
    const lines = [added.length > 0 ? saved : `Nothing new for ${place}`];
    if (git) lines.push(`Git: ${git}`);
    if (!archived) return lines;
    const moved = `Moved ${plural(archived.entries, "entry", "entries")} to ${show(archived.path)}`;
    return [...lines, archived.entries > 0 ? moved : "Nothing to archive"];
  },
} as const satisfies Format<SnapshotOptions>;
