import type { CommonOptions, Format } from "../format.js";
import { outsideBlocks } from "../markers.js";

export interface PrOptions extends CommonOptions {
  /** pr: the branch or commit to compare with. By default, the remote's default branch. */
  base?: string;
}

export const pr = {
  name: "pr",
  printsByDefault: true,
  flags: {
    base: {
      type: "text",
      value: "<branch>",
      help: "compare with this instead of the remote's default branch",
    },
  },
  owns: () => () => false,
  userText: outsideBlocks,
  render: async (repo, options) => (await import("./render.js")).renderPr(repo, options),
  report: ({ path, changed }, show) => [
    changed ? `Wrote the description to ${show(path)}` : `Nothing new for ${show(path)}`,
  ],
} as const satisfies Format<PrOptions>;
