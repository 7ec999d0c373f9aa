import { isAutomatic } from "../../entry/describe.js";
import { withResponse } from "../../log/read.js";
import { NegativeAnswer } from "../../support/errors.js";
import { noteBefore, showCheckpoint } from "../../threads/show.js";
import { defineCommand } from "../command.js";
import { printEntry } from "../entry-text.js";
import { styled } from "../output.js";

export default defineCommand({
  summary: "show one checkpoint",
  usage: ["[<id>] [--response]"],
  description: `Shows the checkpoint with this id, or your latest. When a hook saved that one, your own
    latest note follows it. Six letters of an id are enough
    when they are unique. A conversation's name gives its latest checkpoint.`,
  flags: {
    response: {
      type: "switch",
      help: "print only the response: byte for byte, except to a terminal",
    },
  },
  words: [0, 1],
  examples: [
    ["show", "The latest checkpoint"],
    ["show kxqvmz --response > answer.md", "Get a response back"],
  ],
  async run(context, { flags, words: [name] }) {
    const shown = await showCheckpoint(await context.repo(), name);
    const { entry, response } = shown;
    if (flags.response && !response) {
      throw new NegativeAnswer(`checkpoint ${entry.id} has no response`, {
        hint: "name another, or add one with 'git checkpoint amend <id> --response-file <file>'",
      });
    }
    await context.page();
    const { out } = context;
    if (flags.json) return out.json(withResponse(shown));
    if (flags.response && response) return out.bytes(response);
    printEntry(out, entry, response);
    if (name !== undefined || !isAutomatic(entry)) return;
    const note = await noteBefore(await context.repo(), entry);
    if (!note) return;
    out.line("\n", styled("dim", "That one was automatic. Your latest note on its branch:"), "\n");
    printEntry(out, note.entry, note.response);
  },
});
