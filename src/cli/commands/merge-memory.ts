import { resolve } from "node:path";
import { mergeMemoryFiles } from "../../actions/render/merge-memory.js";
import { EXIT } from "../../support/errors.js";
import { defineCommand } from "../command.js";
import { parseCount } from "../counts.js";

export default defineCommand({
  summary: "what git runs to merge MEMORY.md",
  usage: ["[--marker-size <count>] <ours> <base> <theirs>"],
  description: `Merges three versions of MEMORY.md into the file \`<ours>\`, as \`git merge-file\` does.
    The State Snapshots that either side added are all kept, newest first, and git merges the other
    text. It exits 1 if that text conflicts. \`init\` registers it as the file's merge driver.`,
  flags: {
    "marker-size": { type: "text", value: "<count>", help: "the length of a conflict marker" },
  },
  words: [3, 3],
  examples: [["merge-memory ours.md base.md theirs.md", "Merge the three into ours.md"]],
  async run(context, { flags, words }) {
    const [ours = "", base = "", theirs = ""] = words.map((path) => resolve(path));
    const markerSize = parseCount("--marker-size", flags["marker-size"]);
    const repo = await context.repo();
    const merge = await mergeMemoryFiles(repo, { ours, base, theirs }, { markerSize });
    if (flags.json) context.out.json(merge);
    return merge.conflicted ? EXIT.negative : EXIT.ok;
  },
});
