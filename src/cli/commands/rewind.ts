import { describeCommits, rewind, type Rewinding } from "../../actions/rewind/rewind.js";
import { listPaths } from "../../actions/resume/brief/words.js";
import type { Entry } from "../../entry/schema.js";
import { EXIT } from "../../support/errors.js";
import { defineCommand } from "../command.js";
import { entryLine } from "../entry-line.js";
import type { Output } from "../output.js";
import { printFiles, undoLine } from "../restore-report.js";

const SCREENFUL = 20;

export default defineCommand({
  summary: "put the work tree back as it was at a checkpoint",
  usage: ["[<id>] [--dry-run] [--force] [-- <path>...]"],
  description: `Reverts edits, brings back deleted files and removes the files added since, whatever
    made them. Without an id it goes back to just before an agent's latest request, which needs the
    hooks of \`init --agent\`.

    It first checkpoints every path that it will touch, and prints the command that undoes it. That
    command also repairs a rewind that was interrupted.

    HEAD, branches, the index, ignored files, submodules and nested repositories never change. A file
    that the checkpoint did not keep, or that the undo checkpoint cannot, is skipped, and the exit
    status is 1. Undoing the content of commits made since needs \`--force\`.`,
  flags: {
    "dry-run": { type: "switch", short: "n", help: "name the files and write nothing" },
    force: {
      type: "switch",
      short: "f",
      help: "go ahead over later commits, an unfinished merge or rebase, or from another worktree",
    },
  },
  words: [0, 1],
  takesPaths: true,
  examples: [
    ["rewind", "Take back all that the agent did for your last request"],
    ["rewind kxqvmz --dry-run", "See what going back to a checkpoint would change"],
    ["rewind -- src", "Take back only what it did in one folder"],
  ],
  async run(context, { flags, words: [name], paths }) {
    const { out, err } = context;
    const { force, json, "dry-run": dryRun } = flags;
    // The way back is shown before any file changes, in case the rewind is killed.
    const onUndo = (undo: string, checkpoint: Entry): void => {
      if (!json) printHeading(out, checkpoint);
      (json ? err : out).line(undoLine(undo));
      (json ? err : out).flush();
    };
    const done = await rewind(await context.repo(), { name, paths, force, dryRun, onUndo });
    if (json) out.json(done);
    else print(out, done);
    return done.files.some(({ action }) => action === "skipped") ? EXIT.negative : EXIT.ok;
  },
});

function printHeading(out: Output, checkpoint: Entry): void {
  out.line("Back to ", ...entryLine(checkpoint));
}

function print(out: Output, done: Rewinding): void {
  const { checkpoint, files, undo, staged, earlier } = done;
  if (!undo) printHeading(out, checkpoint);
  printFiles(out, done);
  if (files.every(({ action }) => action === "unchanged")) {
    out.line("Nothing to rewind: the files are as they were then.");
    // The latest request may have been the very one that asked for a rewind.
    if (earlier) out.line(`To go back one request further: git checkpoint rewind ${earlier}`);
  }
  const commits = describeCommits(done.commits);
  if (commits) out.line(`${commits}. A rewind leaves HEAD and the branch where they are.`);
  if (staged.length > 0) {
    out.line(
      `The index still has later changes to ${listPaths(staged)}; 'git restore --staged' drops them.`,
    );
  }
  if (undo && files.length > SCREENFUL) out.line(undoLine(undo));
}
