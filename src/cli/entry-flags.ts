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
import { inGroup, type Flags, type FlagValues } from "./command.js";
import type { Context } from "./context.js";
import { CONVERSATION_FLAGS, withConversationFlags } from "./conversation-flags.js";
import { describeClosed } from "./entry-line.js";
import { MEMORY_FLAGS, withMemoryFlags, withoutBlanks } from "./memory-flags.js";
import { describeRender, printHints } from "./render-report.js";

const LIST_FLAGS = Object.fromEntries(
  ENTRY_LISTS.map(({ singular, help }) => [singular, { type: "list", help }]),
) as Record<EntryList["singular"], { type: "list"; help: string }>;

export const SESSION_GROUP = "Labels";
export const INPUT_GROUP = "Responses, input and output";

/** The flags that `save` and `amend` share. */
export const ENTRY_FLAGS = {
  ...inGroup("Every day", {
    message: {
      type: "list",
      short: "m",
      value: "<title>",
      help: "one line on what was achieved; each further one is a paragraph",
    },
    edit: { type: "switch", short: "e", help: "write it in your editor" },
    ...LIST_FLAGS,
    done: { type: "list", value: "<words>", help: "finish one next step, and keep the others" },
    status: { type: "text", help: "one line on where things stand" },
    private: { type: "switch", help: "keep it off remotes, notes and committed files" },
  }),
  ...inGroup("What stays in force (name an item by its handle or words)", {
    resolve: { type: "list", value: "<question>", help: "close an earlier question" },
    supersede: { type: "list", value: "<decision>", help: "retire an earlier decision" },
    retire: { type: "list", value: "<item>", help: "close an earlier item of any kind" },
    pin: { type: "switch", help: "make this save's items hold on every branch" },
  }),
  ...inGroup(SESSION_GROUP, {
    session: { type: "text", help: "a name for this stretch of work; it carries over" },
    project: { type: "text", help: "the project's name" },
    phase: { type: "text", help: "the current phase or milestone" },
  }),
  ...inGroup(INPUT_GROUP, {
    "response-file": {
      type: "text",
      value: "<file|->",
      help: "keep this response exactly, up to 64 MiB",
    },
    "best-available": { type: "switch", help: "mark the response as perhaps not exact" },
    transcript: {
      type: "text",
      value: "<file|auto>",
      help: "take the response, label and to-dos from an agent's transcript",
    },
    file: {
      type: "text",
      short: "F",
      value: "<file|->",
      help: "read it as Markdown, as -e writes it",
    },
    input: { type: "text", value: "<file|->", help: "read it as JSON; flags win over it" },
    render: {
      type: "list",
      value: "<projection>",
      choices: PROJECTIONS,
      help: "render afterwards",
    },
  }),
  ...inGroup("Conversations", CONVERSATION_FLAGS),
  ...inGroup("For MEMORY.md", MEMORY_FLAGS),
} as const satisfies Flags;

export type EntryFlags = FlagValues<typeof ENTRY_FLAGS>;

/** What the flags say, over what `--input` says. A paragraph is added to `earlierFindings`. */
export function readEntryFlags(
  context: Context,
  flags: EntryFlags,
  earlierFindings: readonly string[] = [],
): [EntryInput, AmendOptions] {
  const { input: inputFile, "response-file": responseFile } = flags;
  const { transcript, resolve, supersede, retire } = flags;
  const [first, second] = (["input", "response-file", "file"] as const).filter(
    (name) => flags[name] === "-",
  );
  if (second) {
    throw new UsageError(`--${first} and --${second} cannot both read standard input`, {
      hint: "put one of them in a file",
    });
  }
  const [title, ...paragraphs] = flags.message ?? [];
  const input: EntryInput = {
    ...(inputFile === undefined ? {} : readInputFile(context, inputFile)),
    ...defined({
      title,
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
  // Findings are the free text that every brief, projection and release shows.
  const body = withoutBlanks(paragraphs) ?? [];
  if (body.length > 0) input.findings = [...body, ...(input.findings ?? earlierFindings)];
  const response =
    responseFile === undefined ? undefined : context.read(responseFile, MAX_RESPONSE_BYTES);
  const whole = withConversationFlags(withMemoryFlags(input, flags), flags);
  // A conversation that was named has taken the steps to finish.
  const done = whole.conversations?.length ? undefined : flags.done;
  return [whole, { response, transcript, resolve, supersede, retire, done }];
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
