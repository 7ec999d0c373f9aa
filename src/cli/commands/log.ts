import { HOW_TO_SAVE } from "../../log/find.js";
import { listCheckpoints } from "../../log/read.js";
import { defineCommand } from "../command.js";
import { entryLine } from "../entry-line.js";
import { FILTER_FLAGS, readFilterFlags } from "../filter-flags.js";

export default defineCommand({
  summary: "list checkpoints, newest first",
  usage: ["[-n <count>] [<filters>]"],
  description: `Lists your checkpoints and those pulled from teammates, one a line. An empty list is
    not an error.`,
  flags: FILTER_FLAGS,
  examples: [
    ["log -n 5", "The latest five"],
    ["log --branch main --since yesterday", "Recent work on main"],
  ],
  async run(context, { flags }) {
    const repo = await context.repo();
    const filters = await readFilterFlags(repo, flags);
    const { out, err } = context;
    await context.page();
    let empty = true;
    for await (const entry of listCheckpoints(repo, filters)) {
      empty = false;
      if (flags.json) out.json(entry);
      else out.line(...entryLine(entry));
      await out.keepPace();
    }
    if (!empty || flags.json) return;
    const filtered = Object.values(filters).some((value) => value !== undefined);
    err.line(filtered ? "No checkpoint matches." : `No checkpoints yet; ${HOW_TO_SAVE}`);
  },
});
