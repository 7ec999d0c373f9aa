import { isDeepStrictEqual } from "node:util";
import {
  finishing,
  openSteps,
  withEditedSteps,
  withWrittenSteps,
  type OpenStep,
} from "../actions/save/steps.js";
import { currentAgent } from "../agents/current.js";
import { byList } from "../entry/items.js";
import type { Entry, EntryInput } from "../entry/schema.js";
import { currentBranch } from "../git/head.js";
import { openLog } from "../log/log.js";
import { defined } from "../support/json.js";
import { unique } from "../support/lists.js";
import type { Context } from "./context.js";
import { withDraft, type MessageFlags } from "./drafts.js";
import { readMessage, writeMessage, type Message } from "./message-text.js";

/** Saves what `-F` reads or `-e` lets the user write. Other flags fill the message in first. */
export async function saveMessage(
  context: Context,
  flags: MessageFlags,
  input: EntryInput,
  done: readonly string[],
  save: (input: EntryInput) => Promise<Entry>,
): Promise<Entry> {
  const repo = await context.repo();
  const open = await openSteps(await openLog(repo), {
    branch: await currentBranch(repo),
    agentSessionId: currentAgent(repo)?.sessionId,
    conversation: input.conversations?.[0]?.id,
  });
  const { next, finished } = finishing(open, done, input.next ?? []);
  const template = writeMessage({ ...input, next, finished }, notesOn(open));
  // With nothing said on the command line, leaving the template as it was cancels, as in git.
  const mustChange = Object.keys(input).every((name) => name === "private") && done.length === 0;
  const contentOf = ({ next, finished, ...said }: Message): EntryInput => ({
    ...without(input, template),
    ...withoutBlankLines(said),
  });
  return withDraft(context, flags, { template, mustChange }, (written) => {
    if (flags.file === undefined) return save(withEditedSteps(contentOf(written), open, written));
    const message = joined(written, input);
    const steps = { next: message.next, finished: [...(message.finished ?? []), ...finished] };
    return save(withWrittenSteps(contentOf(message), open, steps));
  });
}

/** Amends with what `-F` reads or `-e` lets the user write. The message stands for the whole text. */
export function amendMessage(
  context: Context,
  flags: MessageFlags,
  target: Entry,
  input: EntryInput,
  amend: (input: EntryInput) => Promise<Entry>,
): Promise<Entry> {
  const template = writeMessage({ ...target, ...input }, []);
  const before = readMessage(writeMessage(target, []));
  return withDraft(context, flags, { template, mustChange: false }, (written) => {
    const isFilledIn = flags.file === undefined;
    // What was deleted in the editor is cleared. A title is always needed, so it stays.
    const cleared = Object.entries(readMessage(template)).map(
      ([name, value]): [string, unknown] => [
        name,
        Array.isArray(value) ? [] : name === "title" ? value : "",
      ],
    );
    const after = isFilledIn
      ? { ...Object.fromEntries(cleared), ...written }
      : joined(written, input);
    const changed = Object.entries(after).filter(
      ([name, value]) => !isDeepStrictEqual(value, before[name as keyof Message]),
    );
    return amend({ ...without(input, template), ...Object.fromEntries(changed) });
  });
}

function notesOn(open: readonly OpenStep[]): string[] {
  const [conversation] = open.flatMap((step) => step.conversation ?? []);
  const authors = open.flatMap(({ entry }) => (entry.sharedBy ? entry.id : []));
  return [
    conversation && `These steps belong to the conversation ${conversation}, which this continues.`,
    authors[0] && `The steps come from the pulled checkpoint ${unique(authors)[0]}.`,
    open.some(({ entry }) => entry.private) &&
      "The steps come from a private checkpoint, so saving any makes this private.",
  ].flatMap((note) => note || []);
}

/** The input without the fields that its template holds, since the message now speaks for them. */
function without(input: EntryInput, template: string): EntryInput {
  const held = new Set([...Object.keys(readMessage(template)), "title"]);
  return Object.fromEntries(Object.entries(input).filter(([name]) => !held.has(name)));
}

/** A file's text with the flags': their lists are joined, and a flag wins for a single line. */
function joined(file: Message, flags: EntryInput): Message {
  const { title, status, session, project, phase } = flags;
  const lists = byList(({ name }) =>
    file[name] || flags[name] ? unique([...(file[name] ?? []), ...(flags[name] ?? [])]) : undefined,
  );
  return { ...file, ...defined({ title, status, session, project, phase, ...lists }) };
}

const withoutBlankLines = (message: Message): Message =>
  Object.fromEntries(Object.entries(message).filter(([, value]) => value !== ""));
