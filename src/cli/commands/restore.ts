import { restore, type Restoration } from "../../actions/restore/restore.js";
import { listPaths } from "../../actions/resume/brief/words.js";
import { EXIT } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import { describeSkipped } from "../../worktree/rescue/skipped.js";
import { defineCommand } from "../command.js";
import { entryLine } from "../entry-line.js";
import type { Output } from "../output.js";
import { printFiles, undoLine } from "../restore-report.js";

export default defineCommand({
  summary: "bring back the uncommitted files that a checkpoint kept",
  usage: ["[<id>] [--dry-run] [--staged] [--force] [-- <path>...]"],
  description: `Writes a checkpoint's modified, staged and untracked files back into the work tree,
    byte for byte, and deletes the files that it had deleted. The index does not change. Without an
    id it takes the latest checkpoint on this branch that holds work no longer on disk.

    It first checkpoints every path that it will touch, and prints the command that undoes it. If
    it cannot, it writes nothing.

    Where commits since have changed a file, the saved work is merged with them. A file that
    conflicts, or that a link, a folder or a submodule is in the way of, is skipped, and the exit
    status is 1. Newer uncommitted edits are replaced, and the output names each such file.

    Files that the checkpoint does not hold are left alone. \`rewind\` puts those back too.`,
  flags: {
    "dry-run": { type: "switch", short: "n", help: "name the files and write nothing" },
    staged: { type: "switch", help: "write the versions that were staged, to the work tree" },
    force: {
      type: "switch",
      short: "f",
      help: "write the saved bytes even where commits have changed a file since",
    },
  },
  words: [0, 1],
  takesPaths: true,
  examples: [
    ["restore", "Bring back what 'git reset --hard' and 'git clean' took"],
    ["restore kxqvmz -- src/auth.ts", "One file, as it was at a checkpoint"],
  ],
  settings: [
    ["checkpoint.captureWorktree", "false stops saves from keeping file content; true by default"],
    ["checkpoint.rescueDays", "how long content stays after the last save that held it; 30"],
    ["checkpoint.rescueMaxFileSize", "the largest file that a save keeps; 10m"],
    ["checkpoint.rescueMaxSize", "the most content that one save keeps; 64m"],
    ["checkpoint.rescueMaxFiles", "the most files that one save keeps; 1000"],
  ],
  async run(context, { flags, words: [name], paths }) {
    const { staged, force, "dry-run": dryRun } = flags;
    const done = await restore(await context.repo(), { name, paths, staged, force, dryRun });
    if (flags.json) context.out.json(done);
    else print(context.out, done);
    context.out.flush();
    const neverKept = paths.length === 0 && describeSkipped(done.checkpoint.rescue ?? {});
    if (neverKept) context.reporter.warn(`the checkpoint did not keep ${neverKept}`);
    return done.files.some(({ action }) => action === "skipped") ? EXIT.negative : EXIT.ok;
  },
});

function print(out: Output, done: Restoration): void {
  const { checkpoint, files, undo, others } = done;
  out.line("From ", ...entryLine(checkpoint));
  printFiles(out, done);
  const inPlace = files.filter(({ action }) => action === "unchanged").length;
  if (inPlace === files.length) out.line("Nothing to restore: its work is already in place.");
  else if (inPlace > 0) out.line(`  ${plural(inPlace, "file")} already in place`);
  if (others.length > 0) {
    const differ = plural(others.length, "other file differs", "other files differ");
    out.line(`${differ} from that checkpoint: ${listPaths(others)}`);
    out.line(`To put the whole work tree back: git checkpoint rewind ${checkpoint.id}`);
  }
  if (undo) out.line(undoLine(undo));
}
