import { withResponse } from "../../log/read.js";
import { NegativeAnswer } from "../../support/errors.js";
import { showCheckpoint } from "../../threads/show.js";
import { defineCommand } from "../command.js";
import { printEntry } from "../entry-text.js";

export default defineCommand({
  summary: "show one checkpoint",
  usage: ["[<id>] [--response]"],
  description: `Shows the checkpoint with this id, or your latest. Six letters of an id are enough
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
    if (flags.json) context.out.json(withResponse(shown));
    else if (flags.response && response) context.out.bytes(response);
    else printEntry(context.out, entry, response);
  },
});
