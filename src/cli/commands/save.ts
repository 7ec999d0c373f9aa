import { save } from "../../actions/save/save.js";
import { describeGit } from "../../entry/describe.js";
import { LOG_REF } from "../../log/refs.js";
import { oneLine } from "../../support/text.js";
import { defineCommand } from "../command.js";
import {
  ENTRY_FLAGS,
  INPUT_GROUP,
  SESSION_GROUP,
  readEntryFlags,
  renderRequested,
  reportConflict,
  reportSaved,
} from "../entry-flags.js";
import { minuteOf } from "../entry-line.js";
import { styled } from "../output.js";

export default defineCommand({
  summary: "save a checkpoint (the default command)",
  usage: ["[-m <title> | -e] [<options>]"],
  description: `Appends what you say, with the branch, HEAD and changed files, to the log, and keeps
    a copy of the uncommitted files. The working tree, the index, HEAD and the stash do not change.

    Every option is optional. With none, the title comes from the branch and HEAD. Outside a
    repository, the log is kept for the current folder under your state directory.`,
  flags: {
    ...ENTRY_FLAGS,
    compare: {
      type: "list",
      value: "<ref>",
      group: INPUT_GROUP,
      help: "record how far HEAD is from a ref",
    },
    fresh: {
      type: "switch",
      group: SESSION_GROUP,
      help: "start a new session, and carry nothing over",
    },
  },
  examples: [
    [
      '-m "Token refresh race fixed" --finding "42 tests pass" --next "Load-test it"',
      "Save where things stand",
    ],
    ["-e", "Write it in your editor, with the open next steps filled in"],
    ["--done load-test", "Finish one next step"],
    [
      "--response-file answer.md --render snapshot",
      "Keep a response verbatim and update snapshot.md",
    ],
  ],
  settings: [
    ["checkpoint.render", "projections to render after each save or amend; none by default"],
  ],
  onError: reportConflict,
  async run(context, { flags }) {
    const [input, options] = readEntryFlags(context, flags);
    const { compare, fresh } = flags;
    const repo = await context.repo();
    const { done = [], ...rest } = { ...options, compare, fresh };
    const entry =
      flags.edit || flags.file !== undefined
        ? await (
            await import("../message.js")
          ).saveMessage(context, flags, input, done, (written) => save(repo, written, rest))
        : await save(repo, input, { ...rest, done });
    const { out } = context;
    await reportSaved(context, entry, flags.json, () => {
      const place = repo.layout.standalone ? repo.layout.gitDir : LOG_REF;
      const when = minuteOf(entry.createdAt);
      out.line("📸 Checkpoint ", styled("yellow", entry.id), ` saved to ${place} (${when})`);
      if (entry.git) out.line(`Git: ${describeGit(entry.git)}`);
      for (const step of entry.finished ?? []) out.wrapped(`Finished: ${oneLine(step)}`);
      if (entry.finished) for (const step of entry.next) out.wrapped(`Next: ${oneLine(step)}`);
    });
    if (entry.private && !input.private) {
      context.reporter.warn(
        "this checkpoint is private, since its next steps come from a private one",
        `run 'git checkpoint amend ${entry.id} --no-private' to share it`,
      );
    }
    for (const { ref, error } of entry.git?.comparisons ?? []) {
      if (error) context.reporter.warn(`cannot compare with '${ref}': ${error}`);
    }
    await renderRequested(context, flags);
  },
});
