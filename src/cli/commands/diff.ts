import { diffSaved } from "../../actions/restore/diff.js";
import { describePath } from "../../entry/describe.js";
import { describeSkipped } from "../../worktree/rescue/skipped.js";
import { defineCommand } from "../command.js";
import { entryLine } from "../entry-line.js";
import { styled, type Output } from "../output.js";

export default defineCommand({
  summary: "show the uncommitted work that a checkpoint kept",
  usage: ["[<id>] [--stat] [--staged] [-- <path>...]"],
  description: `Prints a patch from each file's committed base to its saved version, untracked and
    binary files included. \`git apply\` takes it. Without an id it shows the checkpoint that
    \`restore\` would take, and names it on standard error.`,
  flags: {
    stat: { type: "switch", help: "list the files and their line counts instead" },
    staged: { type: "switch", help: "show the versions that were staged" },
  },
  words: [0, 1],
  takesPaths: true,
  examples: [
    ["diff --stat", "What can be brought back"],
    ["diff kxqvmz -- src > work.patch", "One folder's saved work, as a patch"],
  ],
  async run(context, { flags, words: [name], paths }) {
    const { out, err, reporter } = context;
    const diff = await diffSaved(await context.repo(), { name, paths, staged: flags.staged });
    const { checkpoint, files, patch, unavailable } = diff;
    if (name === undefined && !flags.json) err.line("From ", ...entryLine(checkpoint));
    const neverKept = paths.length === 0 && describeSkipped(checkpoint.rescue ?? {});
    if (neverKept) reporter.warn(`the checkpoint did not keep ${neverKept}`);
    if (unavailable.length > 0) {
      const names = unavailable.map(describePath).join(", ");
      reporter.warn(`left out ${names}: the content is gone, or its clean filter failed`);
    }
    await context.page();
    if (flags.json) {
      out.json({ checkpoint, files, unavailable, patch: flags.stat ? undefined : String(patch) });
    } else if (flags.stat) out.line(diff.stat.trimEnd() || "No changes against the base.");
    else if (out.colour || out.onScreen) printPatch(out, patch);
    else out.bytes(patch);
  },
});

const LINE_STYLES = { "+": "green", "-": "red", "@": "cyan" } as const;

/** For a reader, who has no use for a binary file's encoded bytes. */
function printPatch(out: Output, patch: Buffer): void {
  let part: "header" | "lines" | "binary" = "header";
  for (const line of patch.toString().split(/\r?\n/).slice(0, -1)) {
    if (line.startsWith("diff --git ")) part = "header";
    else if (part === "header" && line.startsWith("@@")) part = "lines";
    if (part === "binary") continue;
    const style = part === "header" ? "bold" : LINE_STYLES[line.charAt(0) as "+" | "-" | "@"];
    out.line(style ? styled(style, line) : line);
    if (part === "header" && line === "GIT binary patch") part = "binary";
  }
}
