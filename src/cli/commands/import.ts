import { withImport } from "../../actions/import/import.js";
import { NegativeAnswer, UsageError } from "../../support/errors.js";
import { countOf } from "../../support/lists.js";
import { parseTimestamp } from "../../support/time.js";
import { defineCommand } from "../command.js";
import type { Context } from "../context.js";
import { printSource, type Source } from "../import-report.js";

export default defineCommand({
  summary: "bring in the notes that you already keep, or an export",
  usage: ["<path>... [--dry-run] [<options>]"],
  description: `Reads any Markdown or text file that you name, whole, and takes its next steps,
    decisions, questions, lessons and context: a TODO.md, a HANDOFF.md, a MEMORY.md, a memory bank,
    a progress log or decision records. It says what it understood and what it kept only as text.
    From a folder it takes the files that are named or laid out like notes.

    It also reads snapshot.md, a \`.scratch\` folder, savepoint tags in any file or chat, a
    \`.jsonl\` file of entries, a bundle from \`export\`, and the store of a folder that was not
    yet a repository. \`-\` is standard input.

    No source changes, and if one is bad, nothing is written. Importing again adds nothing. After
    you edit a file, importing it again retires what it no longer says.

    Entries from snapshot.md, from chat history and from notes that git does not track are
    private.`,
  flags: {
    "dry-run": { type: "switch", short: "n", help: "say what would be taken, and write nothing" },
    private: { type: "switch", help: "make the entries private; --no-private, shareable" },
    date: { type: "text", value: "<date>", help: "the date for whatever states none (ISO 8601)" },
    "date-order": {
      type: "text",
      value: "<order>",
      choices: ["dmy", "mdy"],
      help: "whether 03/04/2026 starts with the day or the month",
    },
  },
  words: [1, Infinity],
  examples: [
    ["import --dry-run snapshot.md docs/", "See what would be taken"],
    ["import TODO.md memory-bank docs/adr", "Take the steps, decisions and lessons"],
    ["import ~/backups/project.bundle", "Merge an export"],
  ],
  async run(context, { flags, words }) {
    const date = flags.date === undefined ? undefined : parseTimestamp(flags.date);
    if (date === null) {
      throw new UsageError(`'${flags.date}' is not a date`, { hint: "write it as 2026-06-09" });
    }
    const options = {
      dryRun: flags["dry-run"],
      private: flags.private,
      dateOrder: flags["date-order"],
      date,
    };
    const found = await withImport(await context.repo(), words, options, (result) => {
      if (flags.json) context.out.longJson(result);
      else for (const source of result.sources) printSource(context.out, source, result.dryRun);
      if (flags.private === undefined && !flags.json) explainPrivacy(context, result.sources);
      return result.added + result.present;
    });
    if (found > 0) return;
    context.out.flush();
    throw new NegativeAnswer("found nothing to import", {
      hint: "run 'git checkpoint import -h' for the formats",
    });
  },
});

/** A line of a `.jsonl` file says for itself whether it is private, so that is no surprise. */
function explainPrivacy({ out, err }: Context, sources: Source[]): void {
  const byDefault = sources.filter(({ format }) => format !== "jsonl");
  if (!byDefault.some(({ taken }) => countOf(taken, (entry) => entry.private) > 0)) return;
  out.flush();
  err.line(
    "hint: entries from snapshot.md, chats and files that git does not track are private, so ",
    "'push' and committed files leave them out; --no-private on a first import makes them shareable",
  );
}
