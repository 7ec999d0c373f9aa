import { isIntact, type Spelling } from "../../support/seal.js";
import { decodeText } from "../../support/text.js";
import type { CommonOptions, Format, FormatFile } from "../format.js";
import { placeOf } from "../target.js";

export interface TimelineOptions extends CommonOptions {
  /** timeline: how many of the newest checkpoints to show. */
  limit?: number;
  /** timeline: also shows private checkpoints. It needs `output` or `stdout`. */
  private?: boolean;
  force?: boolean;
}

export const FILE: FormatFile = {
  path: "checkpoint-timeline.html",
  setting: "checkpoint.timelineFile",
};

export const sealOf = (hash: string): string => `<!-- git-checkpoint timeline ${hash} -->\n`;

const SEAL = new RegExp(sealOf("([\\da-f]{16})"));

const IN_PAGE: Spelling = {
  open: (sealed) => ({ hash: SEAL.exec(sealed)?.[1], covered: sealed.replace(SEAL, "") }),
};

export const timeline = {
  name: "timeline",
  flags: {
    limit: {
      type: "text",
      value: "<count>",
      help: "how many checkpoints to show; 5,000 by default",
    },
    private: { type: "switch", help: "also show private checkpoints, in a page not to be shared" },
    force: { type: "switch", help: "replace what was edited by hand" },
  },
  file: FILE,
  owns(repo) {
    const place = placeOf(repo, FILE);
    return (path) => path === place;
  },
  userText(bytes: Buffer): string {
    const text = decodeText(bytes);
    return isIntact(IN_PAGE, text) ? "" : text;
  },
  render: async (repo, options) => (await import("./render.js")).renderTimeline(repo, options),
  report: ({ path, changed, headline }, show) => [
    changed ? `Wrote ${show(path)}: ${headline}` : `Nothing new for ${show(path)}`,
  ],
} as const satisfies Format<TimelineOptions>;
