import { labelFrom } from "./label.js";
import { advanceProgress, NO_PROGRESS, type Progress } from "./progress.js";
import { MAX_SAVE_CHECK_REPLY, substanceOf } from "./substance.js";
import type { Reply, Step, Todo } from "./types.js";

/** Where an agent session stands after some steps. It is never changed, so branches can share one. */
export interface Dialogue {
  /** The label is made from one of these. */
  firstRequests: readonly string[];
  /** The latest replies, oldest first. The response is among them. */
  replies: readonly Reply[];
  summary?: string;
  compacted: boolean;
  todos: readonly Todo[];
  /** The list before the latest call that changed it. */
  todosBefore?: { call: string; todos: readonly Todo[] };
  /** True from our hook's save check until the next request. */
  inSaveCheck?: boolean;
  progress: Progress;
}

export const NEW_DIALOGUE: Dialogue = {
  compacted: false,
  todos: [],
  firstRequests: [],
  replies: [],
  progress: NO_PROGRESS,
};

const MAX_FIRST_REQUESTS = 8;
// It is well past what a label is made from, so that a secret which starts there is whole.
const MAX_KEPT_REQUEST_LENGTH = 16_000;
const MAX_UNJUDGED = 64;
const MAX_TODOS = 200;
const MAX_ASIDE_LENGTH = 240;
const MAX_JOINED_REPLY_LENGTH = 2 ** 20;
const CLOSED = /^(completed?|done|deleted|cancell?ed)$/i;

export function advance(dialogue: Dialogue, step: Step): Dialogue {
  if (step.kind === "save-check") {
    return { ...advance(dialogue, { kind: "end", ending: "finished" }), inSaveCheck: true };
  }
  const asks = step.kind === "request" || step.kind === "command" || step.kind === "addition";
  // What the agent does for a save check is about the check, unless it has much to say.
  const isAside = step.kind !== "reply" || step.text.length <= MAX_SAVE_CHECK_REPLY;
  if (dialogue.inSaveCheck && !asks && isAside && step.kind !== "compaction") return dialogue;
  const progress = advanceProgress(dialogue.progress, step);
  return { ...withStep(dialogue, step), progress, inSaveCheck: dialogue.inSaveCheck && !asks };
}

function withStep(dialogue: Dialogue, step: Step): Dialogue {
  switch (step.kind) {
    case "request":
      return withRequest(dialogue, step.text);
    case "reply":
      return withReply(dialogue, step);
    case "compaction":
      return { ...dialogue, compacted: true, summary: step.summary ?? dialogue.summary };
    case "todos": {
      const given = step.todos.slice(0, MAX_TODOS);
      const todos = step.merge ? given.reduce(withTask, dialogue.todos) : given;
      return withTodos(dialogue, todos, step.call);
    }
    case "task":
      return withTodos(dialogue, withTask(dialogue.todos, step), step.call);
    case "result": {
      const { todosBefore } = dialogue;
      const failed = step.outcome === "failed" || step.outcome === "refused";
      return failed && todosBefore?.call === step.id
        ? { ...dialogue, todos: todosBefore.todos }
        : dialogue;
    }
    default:
      return dialogue;
  }
}

function withTodos(dialogue: Dialogue, todos: readonly Todo[], call: string | undefined): Dialogue {
  return { ...dialogue, todos, todosBefore: call ? { call, todos: dialogue.todos } : undefined };
}

/** Roughly how much memory the dialogues that follow some steps hold on to, in characters. */
export function weightOf(steps: readonly Step[]): number {
  return steps.reduce((sum, step) => sum + 100 + lengthOf(step), 0);
}

function lengthOf(step: Step): number {
  switch (step.kind) {
    case "compaction":
      return step.summary?.length ?? 0;
    case "todos":
      return step.todos.reduce((all, { text }) => all + 50 + text.length, 0);
    case "addition":
      return step.addition.text.length;
    case "call":
      return step.action.text.length;
    // Output is bounded, and at full weight a few hundred calls would put a rewind out of reach.
    case "result":
      return (step.output?.length ?? 0) / 4;
    default:
      return "text" in step ? (step.text?.length ?? 0) : 0;
  }
}

export function openTodos({ todos }: Dialogue): string[] {
  const open = todos.filter(({ text, status }) => text !== "" && !CLOSED.test(status));
  const waiting = ({ status }: Todo): number => Number(status !== "in_progress");
  return open.sort((a, b) => waiting(a) - waiting(b)).map(({ text }) => text);
}

function withRequest(dialogue: Dialogue, text: string): Dialogue {
  const { firstRequests } = dialogue;
  if (firstRequests.length === MAX_FIRST_REQUESTS) return dialogue;
  return { ...dialogue, firstRequests: [...firstRequests, text.slice(0, MAX_KEPT_REQUEST_LENGTH)] };
}

/** From the first request that says something, else from one such as "hi". */
export function labelOfDialogue({ firstRequests }: Dialogue): { label?: string; request?: string } {
  const labelled = firstRequests.filter((text) => labelFrom(text) !== undefined);
  const request = labelled.find((text) => substanceOf(text) !== "none") ?? labelled[0];
  return request === undefined ? {} : { label: labelFrom(request), request };
}

function withReply(
  dialogue: Dialogue,
  { text: part, message, time, aside }: Step & { kind: "reply" },
): Dialogue {
  const latest = dialogue.replies.at(-1);
  const continues = message !== undefined && latest?.message === message;
  const reply = { text: continues ? joinParts(latest.text, part) : part, message, time, aside };
  const earlier =
    dialogue.replies.length < MAX_UNJUDGED
      ? dialogue.replies
      : Object.values(judgeReplies(dialogue)).flatMap((kept) => kept ?? []);
  return { ...dialogue, replies: [...earlier, reply] };
}

/** The newest reply with content, and the newest that only announces work. Judging is slow, so it waits until now. */
export function judgeReplies({ replies }: Dialogue): { narration?: Reply; response?: Reply } {
  let narration: Reply | undefined;
  for (const reply of replies.toReversed()) {
    const substance = substanceOf(reply.text);
    if (substance === "content" && !(reply.aside && reply.text.length <= MAX_ASIDE_LENGTH))
      return { response: reply };
    if (substance !== "none") narration ??= reply;
  }
  return { narration };
}

/** A message's lines are its blocks in turn, or ever longer copies of the same block. */
function joinParts(earlier: string, part: string): string {
  const isCopy = part.length >= earlier.length && part.startsWith(earlier);
  return isCopy || earlier.length > MAX_JOINED_REPLY_LENGTH ? part : `${earlier}\n\n${part}`;
}

function withTask(todos: readonly Todo[], { id, text, status }: Partial<Todo>): readonly Todo[] {
  const at = id === undefined ? -1 : todos.findIndex((todo) => todo.id === id);
  const known = todos[at];
  const task = {
    id,
    text: text || known?.text || "",
    status: status ?? known?.status ?? "pending",
  };
  if (known) return todos.with(at, task);
  const room = todos.length < MAX_TODOS ? todos : todos.filter((old) => !CLOSED.test(old.status));
  return room.length < MAX_TODOS ? [...room, task] : room;
}
