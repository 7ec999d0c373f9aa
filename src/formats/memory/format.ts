import type { CommonOptions, Format, FormatFile } from "../format.js";
import { outsideBlocks } from "../markers.js";
import { placeOf } from "../target.js";

export interface MemoryOptions extends CommonOptions {
  all?: boolean;
  /** memory: the block's headline, in place of the newest title. */
  headline?: string;
  /** memory: asks `gh` for the user's issues and pull requests. */
  gh?: boolean;
}

export const FILE: FormatFile = { path: "MEMORY.md", setting: "checkpoint.memoryFile" };

/** The line that starts a file which a render creates. */
export const TITLE = "# Memory";

export const memory = {
  name: "memory",
  flags: {
    all: { type: "switch", help: "bring back what was trimmed or left out" },
    headline: { type: "text", help: "the headline, in place of the newest title" },
    gh: { type: "switch", help: "ask gh for your issues and pull requests" },
  },
  file: FILE,
  owns(repo) {
    const place = placeOf(repo, FILE);
    // A render may choose a MEMORY.md in any folder.
    const ending = `/${FILE.path}`;
    return (path) => path === place || path === FILE.path || path.endsWith(ending);
  },
  userText: (bytes) => outsideBlocks(bytes).replace(new RegExp(`^${TITLE}[\r\n]`), ""),
  render: async (...request) => (await import("./render.js")).renderMemory(...request),
  report({ path, changed, before, after, headline, resolved }, show) {
    if (!changed || !before || !after) return [`Nothing new for ${show(path)}`];
    const lines = resolved
      ? [`Resolved the conflict in ${show(path)}, keeping both sides' blocks. Now 'git add' it.`]
      : [];
    if (headline === undefined) return lines;
    const growth = (unit: "lines" | "bytes"): string =>
      `${before[unit]} → ${after[unit]} ${unit} (+${after[unit] - before[unit]})`;
    return [
      ...lines,
      `${show(path)} updated. ${growth("lines")}, ${growth("bytes")}. Headline: '${headline}'`,
    ];
  },
} as const satisfies Format<MemoryOptions>;
