import type { CommonOptions, Format, FormatFile } from "../format.js";
import { outsideBlocks } from "../markers.js";
import { placeOf } from "../target.js";

export interface SessionOptions extends CommonOptions {
  /** session, quick-start: how many of the latest decisions to show. */
  decisions?: number;
  /** session: false leaves the file alone when only its timestamp would change. */
  idle?: boolean;
  /** session, quick-start: replaces our block even though someone edited it. */
  force?: boolean;
}

/** The two views of the current session. Each is one block, which every render rewrites. */
export interface View {
  name: "session" | "quick-start";
  file: FormatFile;
}

const FLAGS = {
  decisions: { type: "text", value: "<count>", help: "how many decisions to show" },
  force: { type: "switch", help: "replace what was edited by hand" },
} as const;

function sharedParts(view: View, savedAs: string): Omit<Format<SessionOptions>, "name" | "flags"> {
  return {
    settings: [
      [
        "checkpoint.sessionDecisions",
        "decisions to show; 20 in the session's file and 5 in the quick start",
      ],
    ],
    owns(repo) {
      const place = placeOf(repo, view.file);
      return (path) => path === place;
    },
    userText: outsideBlocks,
    render: async (...request) => (await import("./render.js")).renderSession(view, ...request),
    report: ({ path, changed, time = "" }, show) => [
      changed
        ? `✅ ${savedAs} saved to ${show(path)} [${time.slice(-8)}]`
        : `Nothing new for ${show(path)}`,
    ],
  };
}

const SESSION = {
  name: "session",
  file: { path: "docs/SESSION_MEMORY.md", setting: "checkpoint.sessionFile" },
} as const;

const QUICK_START = {
  name: "quick-start",
  file: { path: "docs/QUICK_START_NEXT_SESSION.md", setting: "checkpoint.quickStartFile" },
} as const;

export const session = { ...SESSION, flags: FLAGS, ...sharedParts(SESSION, "Context") };
export const quickStart = {
  ...QUICK_START,
  flags: FLAGS,
  ...sharedParts(QUICK_START, "Quick start"),
};
