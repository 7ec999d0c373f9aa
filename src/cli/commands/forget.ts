import { forgetCheckpoint } from "../../actions/forget/forget.js";
import { isEmptyPurge, purgeCheckpoints, type PurgePlan } from "../../actions/forget/purge.js";
import { EXIT, UsageError } from "../../support/errors.js";
import { decodeText, oneLine } from "../../support/text.js";
import { defineCommand } from "../command.js";
import type { Context } from "../context.js";
import { styled } from "../output.js";
import { describePurge, printPurge } from "../purge-report.js";

const MAX_TEXT_BYTES = 2 ** 20;

export default defineCommand({
  summary: "hide one of your checkpoints, or erase it",
  usage: ["<id> [--purge] [--yes]", "--purge --matching <file> [--yes]"],
  description: `Appends a tombstone. The checkpoint leaves every view, and your teammates' views once
    you push and they pull. Its text stays in the history. Files that you sent with it leave the
    remote at that push.

    \`--purge\` is for a leaked secret. It rewrites your logs without the checkpoint, and clears the
    notes, caches and reflogs. Your next push rewrites your ref on the remote, and teammates' copies
    go at their next pull. It cannot recall a fork or what someone has already read, so revoke the
    secret too.`,
  flags: {
    purge: { type: "switch", help: "erase it from the history; this cannot be undone" },
    matching: {
      type: "text",
      value: "<file>",
      help: "purge every checkpoint, rescued file and spool that holds this file's text; - reads stdin",
    },
    yes: { type: "switch", short: "y", help: "purge without asking" },
  },
  words: [0, 1],
  examples: [
    ["forget kxqvmz", "Hide a checkpoint"],
    ["forget --purge --matching leaked.txt", "Erase everything that holds a secret"],
  ],
  async run(context, { flags, words: [id = ""] }) {
    const { matching } = flags;
    if ((id === "") === (matching === undefined)) {
      throw new UsageError("give either a checkpoint's id or --matching", {
        hint: "run 'git checkpoint forget -h'",
      });
    }
    if (!flags.purge) {
      if (matching !== undefined)
        throw new UsageError("--matching erases checkpoints", { hint: "add --purge" });
      const entry = await forgetCheckpoint(await context.repo(), id);
      if (flags.json) return context.out.json({ ids: [entry.id], purged: false });
      return context.out.line("Forgot ", styled("yellow", entry.id), ` ${oneLine(entry.title)}`);
    }
    const target =
      matching === undefined
        ? { id }
        : { matching: decodeText(context.read(matching, MAX_TEXT_BYTES)) };
    const confirm = flags.yes ? undefined : (plan: PurgePlan) => ask(context, plan);
    const result = await purgeCheckpoints(await context.repo(), target, { confirm });
    if (flags.json) context.out.json({ ...result, purged: true });
    else printPurge(context.out, result);
    return isEmptyPurge(result) ? EXIT.negative : EXIT.ok;
  },
});

async function ask(context: Context, plan: PurgePlan): Promise<boolean> {
  const what = describePurge(plan);
  if (context.interactive) return context.confirm(`Erase ${what} for good?`);
  throw new UsageError(`this would erase ${what} for good`, { hint: "confirm with --yes" });
}
