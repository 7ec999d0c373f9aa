import type { Entry } from "../../entry/schema.js";
import { HOW_TO_SAVE } from "../../log/find.js";
import { openLog } from "../../log/log.js";
import { UsageError } from "../../support/errors.js";
import { listCheckpoints } from "../../threads/checkpoints.js";
import { Marker } from "../../threads/marks.js";
import { defineCommand } from "../command.js";
import { FILTER_FLAGS, readFilterFlags } from "../filter-flags.js";
import { RunFolder, PRINTERS } from "../log-text.js";

export default defineCommand({
  summary: "list checkpoints, newest first",
  usage: ["[--oneline | -v] [-n <count>] [<filters>] [<range>]"],
  description: `Lists your checkpoints and those pulled from teammates, one a line. A range such as
    \`main..feature\` lists the checkpoints of that work. On a terminal, each run of automatic
    checkpoints is folded into its newest. An empty list is not an error.`,
  flags: {
    oneline: { type: "switch", help: "show only a short id and the title" },
    verbose: { type: "switch", short: "v", help: "show what each one says, too" },
    fold: { type: "switch", help: "fold runs of automatic checkpoints; --no-fold never does" },
    ...FILTER_FLAGS,
  },
  words: [0, 1],
  examples: [
    ["log -v -n 5", "The latest five, with their decisions and next steps"],
    ["log --branch main --since monday", "This week's work on main"],
    ["log --oneline main..feature", "The story of a branch"],
  ],
  async run(context, { flags, words: [range] }) {
    const { json, oneline, verbose } = flags;
    if (oneline && verbose) {
      throw new UsageError("'--oneline' and '--verbose' cannot be used together", {
        hint: "choose one",
      });
    }
    const repo = await context.repo();
    const filters = { ...(await readFilterFlags(repo, flags)), range };
    const { out, err } = context;
    const marker = verbose && !json ? new Marker(await openLog(repo)) : undefined;
    const printer = PRINTERS[oneline ? "oneline" : verbose ? "verbose" : "usual"];
    const print = async (entry: Entry): Promise<void> =>
      json ? out.json(entry) : printer(out, (await marker?.mark([entry]))?.[0] ?? entry);
    const folds = !json && (flags.fold ?? (out.onScreen && filters.kind !== "commit"));
    const folder = folds ? new RunFolder(out, print) : undefined;
    let empty = true;
    for await (const entry of listCheckpoints(repo, filters)) {
      if (empty) await context.page();
      empty = false;
      await (folder ? folder.add(entry) : print(entry));
      await out.keepPace();
    }
    await folder?.finish();
    if (!empty || json) return;
    const filtered = Object.values(filters).some((value) => value !== undefined);
    if (filtered) return err.line("No checkpoint matches.");
    err.line(`No checkpoints yet; ${HOW_TO_SAVE}`);
    const { offersFor } = await import("../../actions/resume/offers.js");
    for (const offer of await offersFor(await openLog(repo))) err.line(`hint: ${offer}`);
  },
});
