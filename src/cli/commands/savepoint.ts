import {
  CONFIDENCES,
  IMPORTANCES,
  savepointDraftSchema,
} from "../../formats/savepoints/compose.js";
import { contentOf } from "../../formats/savepoints/entry.js";
import { CATEGORIES, FUNCTIONS } from "../../formats/savepoints/infer.js";
import { LIST_LIMIT, listSavepoints, SEARCH_LIMIT } from "../../formats/savepoints/query.js";
import { searchSavepoints, type SavepointHit } from "../../formats/savepoints/query.js";
import { NegativeAnswer, UsageError } from "../../support/errors.js";
import { closestWord } from "../../support/suggest.js";
import { decodeText } from "../../support/text.js";
import { defineCommand, type Arguments, type Flags } from "../command.js";
import type { Context } from "../context.js";
import { LIMIT_FLAG, limitOf } from "../counts.js";
import { hitAsJson, printHit, printHits, type Columns } from "../savepoint-text.js";

const DROP_FLAGS = {
  category: { type: "text", value: "<name>", help: `drop: usually ${CATEGORIES.join(", ")}` },
  function: { type: "text", value: "<name>", help: `drop: usually ${FUNCTIONS.join(", ")}` },
  keywords: { type: "list", value: "<terms>", help: "drop: search terms, parted by commas" },
  context: { type: "text", help: "drop: a sentence that explains it; makes the tag version 3.2" },
  importance: {
    type: "text",
    value: "<level>",
    choices: IMPORTANCES,
    help: "drop: how much it matters",
  },
  confidence: {
    type: "text",
    value: "<level>",
    choices: CONFIDENCES,
    help: "drop: how sure it is",
  },
  influence: { type: "text", help: "drop: the person, source or savepoint behind it" },
  private: { type: "switch", help: "drop: keep it off remotes, notes and committed files" },
  "print-only": { type: "switch", help: "drop: print the tag and leave the log alone" },
} as const satisfies Flags;

const FIND_FLAGS = {
  source: { type: "list", value: "<path>", help: "also look in this transcript, export or folder" },
  ...LIMIT_FLAG,
} as const satisfies Flags;

const FLAGS = {
  project: { type: "text", value: "<name>", help: "the project to set, or the only one to show" },
  ...DROP_FLAGS,
  ...FIND_FLAGS,
} as const satisfies Flags;

type Given = Arguments<typeof FLAGS>["flags"];

const ACTIONS = { drop, list, search, read };

export default defineCommand({
  summary: "drop, list, search or read savepoints: one-line thoughts in a tag",
  usage: [
    "drop [<options>] [<content>|-]",
    "list [--source <path>]... [--project <name>] [-n <count>]",
    "search [--source <path>]... [--project <name>] [-n <count>] <word>...",
    "read [--source <path>]... [--project <name>] <word>...|<id>",
  ],
  description: `\`drop\` prints a Savepoint tag and appends it to the log. Its category, function,
    project and keywords are inferred unless given. With no content it asks, on a terminal.

    \`list\` shows the newest 20. \`search\` shows the newest 10 that hold every word; a word that
    names a project keeps only that project's. \`read\` shows one whole tag with the talk around it,
    and when several match it lists them and asks which.

    All three also look in the sources: agents' transcripts, ChatGPT and Claude.ai exports, and
    Markdown files. A tag that is found twice is shown once.`,
  flags: FLAGS,
  words: [1, Infinity],
  subcommands: Object.keys(ACTIONS),
  examples: [
    ['savepoint drop "We are going with one lock per file"', "Print a tag and log it"],
    ["savepoint search lock --source ~/exports", "Search the log and a folder of chat exports"],
    ["savepoint read one lock", "Show the one savepoint that matches"],
  ],
  settings: [
    [
      "checkpoint.savepointSource",
      "a file or folder that savepoint list, search and read also look in; may be repeated",
    ],
  ],
  async run(context, { flags, words: [action = "", ...words] }) {
    if (!Object.hasOwn(ACTIONS, action)) {
      const meant = closestWord(action, Object.keys(ACTIONS));
      throw new UsageError(`'savepoint' has no action '${action}'`, {
        hint: meant ? `did you mean '${meant}'?` : "use drop, list, search or read",
      });
    }
    const foreign = Object.keys(action === "drop" ? FIND_FLAGS : DROP_FLAGS);
    const misplaced = foreign.find((name) => name in flags);
    if (misplaced) {
      throw new UsageError(`'savepoint ${action}' has no option '--${misplaced}'`, {
        hint: "see 'git checkpoint savepoint -h'",
      });
    }
    await ACTIONS[action as keyof typeof ACTIONS](context, words.join(" "), flags);
  },
});

async function drop(context: Context, typed: string, flags: Given): Promise<void> {
  let content = typed === "-" ? decodeText(context.read("-", 65_536)) : typed;
  if (typed.trim() === "" && context.interactive)
    content = await context.ask("What crystallized? ");
  const { dropSavepoint } = await import("../../actions/save/savepoint.js");
  const fields = Object.entries(flags).filter(([name]) => name in savepointDraftSchema.entries);
  const draft = { ...Object.fromEntries(fields), content };
  const options = { printOnly: flags["print-only"], private: flags.private };
  const { savepoint, tag, entry } = await dropSavepoint(await context.repo(), draft, options);
  warnOfTypo(context, "category", savepoint.category, CATEGORIES);
  warnOfTypo(context, "function", savepoint.function, FUNCTIONS);
  if (!flags.json) return context.out.line(tag);
  context.out.json({ ...(entry ?? { kind: "savepoint", ...contentOf(savepoint) }), tag });
}

/** The protocol leaves these lists open, so a new value is kept. */
function warnOfTypo(context: Context, field: string, value = "", usual: readonly string[]): void {
  const meant = usual.includes(value) ? undefined : closestWord(value, usual);
  if (meant)
    context.reporter.warn(`'${value}' is not a usual ${field}`, `did you mean '${meant}'?`);
}

async function list(context: Context, typed: string, flags: Given): Promise<void> {
  if (typed !== "") {
    throw new UsageError(`unexpected argument '${typed}'`, {
      hint: "use 'savepoint search' for words, or --project",
    });
  }
  const repo = await context.repo();
  const query = { sources: flags.source, project: flags.project, limit: limitOf(flags) };
  const hits = await listSavepoints(repo, query);
  await show(context, hits, "list", flags);
  if (hits.length > 0 || flags.json || flags["max-count"] === "0") return;
  const whose = flags.project === undefined ? "yet" : `in the project '${flags.project}'`;
  context.err.line(
    `No savepoints ${whose}. Drop one with 'git checkpoint savepoint drop "<thought>"'.`,
  );
}

async function search(context: Context, query: string, flags: Given): Promise<void> {
  const limit = limitOf(flags);
  const hits = await matching(context, query, flags, limit === 0 ? 1 : limit);
  await show(context, hits.slice(0, limit), "search", flags);
}

async function read(context: Context, query: string, flags: Given): Promise<void> {
  const limit = Math.max(limitOf(flags) ?? SEARCH_LIMIT, 1);
  const found = await matching(context, query, flags, limit + 1);
  const hits = found.slice(0, limit);
  let [hit] = hits;
  if (found.length > 1) {
    const asks = context.interactive && context.out.onScreen && !flags.json;
    if (asks) printHits(context.out, hits, "search", true);
    else await show(context, hits, "search", flags);
    const answer = asks ? await context.ask(`Which one? [1-${hits.length}] `) : "";
    hit = hits[Number(answer) - 1];
  }
  if (!hit) {
    const count = found.length > hits.length ? `more than ${hits.length}` : hits.length;
    throw new NegativeAnswer(`${count} savepoints match '${query}'`, {
      hint: "which one? add words, or give its id",
    });
  }
  if (flags.json) context.out.json(hitAsJson(hit));
  else printHit(context.out, hit);
}

async function matching(
  context: Context,
  query: string,
  { source: sources, project }: Given,
  limit?: number,
): Promise<SavepointHit[]> {
  const hits = await searchSavepoints(await context.repo(), query, { sources, project, limit });
  if (hits.length > 0) return hits;
  throw new NegativeAnswer(`no savepoint matches '${query}'`, {
    hint: "broaden the query with fewer words, or look in a chat export with --source",
  });
}

async function show(
  context: Context,
  hits: SavepointHit[],
  columns: Columns,
  { json }: Given,
): Promise<void> {
  if (json) return hits.forEach((hit) => context.out.json(hitAsJson(hit)));
  if (hits.length > LIST_LIMIT) await context.page();
  printHits(context.out, hits, columns);
}
