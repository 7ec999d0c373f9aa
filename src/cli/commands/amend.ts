import { amend } from "../../actions/save/amend.js";
import type { Entry, EntryInput } from "../../entry/schema.js";
import { findById } from "../../log/find.js";
import { openLog } from "../../log/log.js";
import { oneLine } from "../../support/text.js";
import { defineCommand } from "../command.js";
import {
  ENTRY_FLAGS,
  readEntryFlags,
  renderRequested,
  reportConflict,
  reportSaved,
} from "../entry-flags.js";
import { amendMessage } from "../message.js";
import { styled } from "../output.js";

export default defineCommand({
  summary: "correct a checkpoint",
  usage: ["<id> [<options of save>]"],
  description: `Appends a correction. Each field that you give replaces the checkpoint's own, and a
    list is replaced whole; an empty value such as \`--next ""\` clears it. The original stays in the
    log, so use \`forget --purge\` for a secret. The recorded git state cannot be amended.`,
  flags: ENTRY_FLAGS,
  words: [1, 1],
  examples: [
    ["amend kxqvmz -e", "Correct it in your editor"],
    ['amend kxqvmz --next "Load-test it on staging"', "Replace the next steps"],
  ],
  onError: reportConflict,
  async run(context, { flags, words: [id = ""] }) {
    const repo = await context.repo();
    const hasMessage = flags.edit || flags.file !== undefined;
    // A message starts from the checkpoint's text, and a second -m adds to its findings.
    const needsTarget = hasMessage || (flags.message?.length ?? 0) > 1;
    const target = needsTarget ? await findById(await openLog(repo), id) : undefined;
    const [input, options] = readEntryFlags(context, flags, target?.findings);
    const correct = (changes: EntryInput): Promise<Entry> => amend(repo, id, changes, options);
    const entry =
      target && hasMessage
        ? await amendMessage(context, flags, target, input, correct)
        : await correct(input);
    await reportSaved(context, entry, flags.json, () =>
      context.out.line("Amended ", styled("yellow", entry.id), ` ${oneLine(entry.title)}`),
    );
    await renderRequested(context, flags);
  },
});
