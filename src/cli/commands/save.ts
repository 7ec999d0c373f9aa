import { save } from "../../actions/save/save.js";
import { describeGit } from "../../entry/describe.js";
import { LOG_REF } from "../../log/refs.js";
import { defineCommand } from "../command.js";
import {
  ENTRY_FLAGS,
  readEntryFlags,
  renderRequested,
  reportConflict,
  reportSaved,
} from "../entry-flags.js";
import { minuteOf } from "../entry-line.js";
import { styled } from "../output.js";

export default defineCommand({
  summary: "save a checkpoint (the default command)",
  usage: ["[-m <title>] [<options>]"],
  description: `Appends what you say, with the branch, HEAD and changed files, to the log, and keeps
    a copy of the uncommitted files. The working tree, the index, HEAD and the stash do not change.

    Every option is optional. With none, the title comes from the branch and HEAD. Outside a
    repository, the log is kept for the current folder under your state directory.`,
  flags: {
    ...ENTRY_FLAGS,
    compare: {
      type: "list",
      value: "<ref>",
      help: "record how far HEAD is ahead of and behind a ref",
    },
    fresh: { type: "switch", help: "start a new session, with no label or counts carried over" },
  },
  examples: [
    [
      '-m "Token refresh race fixed" --finding "42 tests pass" --next "Load-test it"',
      "Save where things stand",
    ],
    [
      "--response-file answer.md --render snapshot",
      "Keep a response verbatim and update snapshot.md",
    ],
    ["--input entry.json", "Save an entry written as JSON"],
  ],
  settings: [
    ["checkpoint.render", "projections to render after each save or amend; none by default"],
  ],
  onError: reportConflict,
  async run(context, { flags }) {
    const [input, options] = readEntryFlags(context, flags);
    const { compare, fresh } = flags;
    const repo = await context.repo();
    const entry = await save(repo, input, { ...options, compare, fresh });
    const { out } = context;
    await reportSaved(context, entry, flags.json, () => {
      const place = repo.layout.standalone ? repo.layout.gitDir : LOG_REF;
      const when = minuteOf(entry.createdAt);
      out.line("📸 Checkpoint ", styled("yellow", entry.id), ` saved to ${place} (${when})`);
      if (entry.git) out.line(`Git: ${describeGit(entry.git)}`);
    });
    for (const { ref, error } of entry.git?.comparisons ?? []) {
      if (error) context.reporter.warn(`cannot compare with '${ref}': ${error}`);
    }
    await renderRequested(context, flags);
  },
});
