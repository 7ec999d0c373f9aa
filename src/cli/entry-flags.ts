import { renderAfterSave } from "../actions/render/after-save.js";
import type { AmendOptions } from "../actions/save/amend.js";
import { parseInput } from "../entry/input.js";
import { byList, ENTRY_LISTS, type EntryList } from "../entry/items.js";
import { MAX_INPUT_BYTES, MAX_RESPONSE_BYTES } from "../entry/limits.js";
import { retirementsOf, statedIn } from "../entry/retired.js";
import type { Entry, EntryInput } from "../entry/schema.js";
import { isProjectionName, PROJECTIONS } from "../formats/list.js";
import { UsageError } from "../support/errors.js";
import { defined, parseJson } from "../support/json.js";
import { decodeText } from "../support/text.js";
import { ConversationConflict } from "../threads/conversations/advance.js";
import type { Marks } from "../threads/marks.js";
import type { Flags, FlagValues } from "./command.js";
import type { Context } from "./context.js";
import { CONVERSATION_FLAGS, withConversationFlags } from "./conversation-flags.js";
import { describeClosed } from "./entry-line.js";
import { MEMORY_FLAGS, withMemoryFlags, withoutBlanks } from "./memory-flags.js";
import { describeRender, printHints } from "./render-report.js";

const LIST_FLAGS = Object.fromEntries(
  ENTRY_LISTS.map(({ singular, help }) => [singular, { type: "list", help }]),
) as Record<EntryList["singular"], { type: "list"; help: string }>;

/** The flags that `save` and `amend` share. */
export const ENTRY_FLAGS = {
  message: {
    type: "text",
    short: "m",
    value: "<title>",
    help: "one searchable line on what was achieved",
  },
  session: {
    type: "text",
    help: "a label for this stretch of work; it carries over on the branch",
  },
  project: { type: "text", help: "the project's name" },
  phase: { type: "text", help: "the current phase or milestone" },
  status: { type: "text", help: "one line on where things stand" },
  ...LIST_FLAGS,
  resolve: {
    type: "list",
    value: "<question>",
    help: "close an earlier question, by handle or unique words",
  },
  supersede: {
    type: "list",
    value: "<decision>",
    help: "retire an earlier decision, by handle or unique words",
  },
  retire: {
    type: "list",
    value: "<item>",
    help: "close an earlier item of any kind, by handle or unique words",
  },
  pin: { type: "switch", help: "make its items hold on every branch" },
  "response-file": {
    type: "text",
    value: "<file|->",
    help: "keep this response byte for byte, up to 64 MiB",
  },
  "best-available": { type: "switch", help: "mark the response as not guaranteed verbatim" },
  transcript: {
    type: "text",
    value: "<file|auto>",
    help: "take the response, label and to-dos from an agent's transcript",
  },
  input: { type: "text", value: "<file|->", help: "read the entry as JSON; flags win over it" },
  private: { type: "switch", help: "keep it off remotes, notes and committed files" },
  render: { type: "list", value: "<projection>", choices: PROJECTIONS, help: "render afterwards" },
  ...MEMORY_FLAGS,
  ...CONVERSATION_FLAGS,
} as const satisfies Flags;

type EntryFlags = FlagValues<typeof ENTRY_FLAGS>;

/** What the flags say, over what `--input` says. */
export function readEntryFlags(context: Context, flags: EntryFlags): [EntryInput, AmendOptions] {
  const { input: inputFile, "response-file": responseFile } = flags;
  const { transcript, resolve, supersede, retire } = flags;
  if (inputFile === "-" && responseFile === "-") {
    throw new UsageError("--input and --response-file cannot both read standard input", {
      hint: "put the response in the JSON, or one of them in a file",
    });
  }
  const input: EntryInput = {
    ...(inputFile === undefined ? {} : readInputFile(context, inputFile)),
    ...defined({
      title: flags.message,
      session: flags.session,
      project: flags.project,
      phase: flags.phase,
      status: flags.status,
      ...byList(({ singular }) => withoutBlanks(flags[singular])),
      bestAvailable: flags["best-available"],
      private: flags.private,
      pinned: flags.pin,
    }),
  };
  const response =
    responseFile === undefined ? undefined : context.read(responseFile, MAX_RESPONSE_BYTES);
  return [
    withConversationFlags(withMemoryFlags(input, flags), flags),
    { response, transcript, resolve, supersede, retire },
  ];
}

function readInputFile(context: Context, file: string): EntryInput {
  const label = file === "-" ? "standard input" : `'${file}'`;
  return parseInput(parseJson(decodeText(context.read(file, MAX_INPUT_BYTES)), label), label);
}

/** Prints a saved entry as JSON, or else `confirm`s it and names each item that it closed. */
export async function reportSaved(
  context: Context,
  saved: Entry,
  json: boolean | undefined,
  confirm: () => void,
): Promise<void> {
  const entry: Entry & Marks =
    retirementsOf(saved).length > 0
      ? await (await import("../threads/show.js")).withClosed(await context.repo(), saved)
      : saved;
  if (json) return context.out.json(entry);
  confirm();
  for (const item of entry.closed ?? []) context.out.line(describeClosed(item));
  const unpinned =
    !entry.pinned &&
    entry.closed?.find(({ pinned, kind }) => pinned && statedIn(entry, kind).length > 0);
  if (!unpinned) return;
  context.reporter.warn(
    `[${unpinned.handle}] was pinned, so it is retired on every branch, but what replaces it holds only here`,
    `run 'git checkpoint amend ${entry.id} --pin' to pin that too`,
  );
}

/** A conflict is an answer that a program acts on, so `--json` gets it too. */
export function reportConflict({ out }: Context, error: unknown, argv: readonly string[]): void {
  if (!(error instanceof ConversationConflict) || !argv.includes("--json")) return;
  out.json({ status: error.status, conversation: error.conversation, base: error.base });
}

/** Renders what `--render` and `checkpoint.render` name. */
export async function renderRequested(
  context: Context,
  flags: EntryFlags & { json?: boolean },
): Promise<void> {
  const repo = await context.repo();
  const { out } = context;
  out.flush();
  await renderAfterSave(repo, {
    also: flags.render?.filter(isProjectionName),
    onRendered(result) {
      // The save has just printed the git line.
      const lines = flags.json ? [] : describeRender(repo, { ...result, git: undefined });
      for (const line of lines) out.line(line);
      out.flush();
      printHints(context, result);
    },
  });
}
