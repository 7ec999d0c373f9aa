import { importPaths, type ImportedSource } from "../../actions/import/import.js";
import { NegativeAnswer, UsageError } from "../../support/errors.js";
import { groupBy } from "../../support/lists.js";
import { oneLine, plural, truncate } from "../../support/text.js";
import { parseTimestamp } from "../../support/time.js";
import { defineCommand } from "../command.js";
import type { Context } from "../context.js";
import { minuteOf } from "../entry-line.js";
import { printArrivedFiles } from "../files-report.js";
import { styled, type Output } from "../output.js";

const MAX_LISTED = 40;

export default defineCommand({
  summary: "add entries from files, folders and bundles",
  usage: ["<path>... [--dry-run] [<options>]"],
  description: `Reads a \`.jsonl\` file of entries, a bundle from \`export\`, snapshot.md, the State
    Snapshots of a MEMORY.md, SESSION_MEMORY.md, a HANDOFF.md, a \`.scratch\` folder, and the
    savepoint tags in any file, folder, transcript or chat export. \`-\` is standard input.

    Original dates and text are kept, and no source changes. Importing again adds nothing. If one
    source is bad, nothing is written.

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
    ["import MEMORY.md", "Take each State Snapshot"],
    ["import ~/backups/project.bundle", "Merge an export"],
  ],
  async run(context, { flags, words }) {
    const date = flags.date === undefined ? undefined : parseTimestamp(flags.date);
    if (date === null) {
      throw new UsageError(`'${flags.date}' is not a date`, { hint: "write it as 2026-06-09" });
    }
    const result = await importPaths(await context.repo(), words, {
      dryRun: flags["dry-run"],
      private: flags.private,
      dateOrder: flags["date-order"],
      date,
    });
    if (flags.json) context.out.json(result);
    else for (const source of result.sources) printSource(context.out, source, result.dryRun);
    if (flags.private === undefined && !flags.json) explainPrivacy(context, result.sources);
    if (result.added + result.present > 0) return;
    context.out.flush();
    throw new NegativeAnswer("found nothing to import", {
      hint: "run 'git checkpoint import -h' for the formats",
    });
  },
});

/** A line of a `.jsonl` file says for itself whether it is private, so that is no surprise. */
function explainPrivacy({ out, err }: Context, sources: ImportedSource[]): void {
  const byDefault = sources.filter(({ format }) => format !== "jsonl");
  if (!byDefault.some(({ taken }) => taken.some((entry) => entry.private))) return;
  out.flush();
  err.line(
    "hint: entries from snapshot.md, chats and files that git does not track are private, so ",
    "'push' and committed files leave them out; --no-private on a first import makes them shareable",
  );
}

function summary({ format, added, present, taken }: ImportedSource, dryRun: boolean): string {
  if (format === "unknown") return ": passed over, as it is in no known format";
  if (format === "folder") return " (folder)";
  const hidden = taken.filter((entry) => entry.private).length;
  const count = plural(added, format === "bundle" ? "record" : "checkpoint");
  const parts = [
    `${dryRun ? "would import" : "imported"} ${count}`,
    hidden > 0 && (hidden === added ? "private" : `${hidden} private`),
    present > 0 && `${present} already in the log`,
  ];
  return ` (${format}): ${parts.filter(Boolean).join(", ")}`;
}

function printSource(out: Output, source: ImportedSource, dryRun: boolean): void {
  const { path, format, taken, passedOver } = source;
  if (format === "folder" && passedOver.length === 0) return;
  out.line(styled("bold", oneLine(path)), summary(source, dryRun));
  printArrivedFiles(out, source.files);
  for (const entry of dryRun || taken.length <= MAX_LISTED ? taken : []) {
    const when = minuteOf(entry.createdAt);
    out.line("  ", styled("yellow", entry.id), ` ${when} ${truncate(oneLine(entry.title), 100)}`);
  }
  for (const [reason, group] of groupBy(passedOver, (item) => item.reason)) {
    const listed = dryRun ? group : group.slice(0, MAX_LISTED / 4);
    out.line(`  passed over, ${oneLine(reason)}:`);
    for (const { line, what } of listed) {
      out.line(`    ${line ? `line ${line}: ` : ""}${truncate(oneLine(what), 100)}`);
    }
    if (listed.length < group.length) out.line(`    … and ${group.length - listed.length} more`);
  }
}
