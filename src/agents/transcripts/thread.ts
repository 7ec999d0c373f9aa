import { advanceProgress, NO_PROGRESS } from "./activity/progress.js";
import { labelFrom } from "./label.js";
import { MAX_SAVE_CHECK_REPLY, substanceOf } from "./substance.js";
import type { Reply, Step, Thread, Todo } from "./types.js";

export const NEW_THREAD: Thread = {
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

export function advance(thread: Thread, step: Step): Thread {
  if (step.kind === "save-check") {
    return { ...advance(thread, { kind: "end", ending: "finished" }), inSaveCheck: true };
  }
  const asks = step.kind === "request" || step.kind === "command" || step.kind === "addition";
  // What the agent does for a save check is about the check, unless it has much to say.
  const isAside = step.kind !== "reply" || step.text.length <= MAX_SAVE_CHECK_REPLY;
  if (thread.inSaveCheck && !asks && isAside && step.kind !== "compaction") return thread;
  const progress = advanceProgress(thread.progress, step);
  return { ...withStep(thread, step), progress, inSaveCheck: thread.inSaveCheck && !asks };
}

function withStep(thread: Thread, step: Step): Thread {
  switch (step.kind) {
    case "request":
      return withRequest(thread, step.text);
    case "reply":
      return withReply(thread, step);
    case "compaction":
      return { ...thread, compacted: true, summary: step.summary ?? thread.summary };
    case "todos": {
      const todos = step.todos.slice(0, MAX_TODOS);
      return withTodos(
        thread,
        step.merge ? todos.reduce(withTask, thread.todos) : todos,
        step.call,
      );
    }
    case "task":
      return withTodos(thread, withTask(thread.todos, step), step.call);
    case "result": {
      const { todosBefore } = thread;
      const failed = step.outcome === "failed" || step.outcome === "refused";
      return failed && todosBefore?.call === step.id
        ? { ...thread, todos: todosBefore.todos }
        : thread;
    }
    default:
      return thread;
  }
}

function withTodos(thread: Thread, todos: readonly Todo[], call: string | undefined): Thread {
  return { ...thread, todos, todosBefore: call ? { call, todos: thread.todos } : undefined };
}

/** Roughly how much memory the threads that follow some steps hold on to, in characters. */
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

export function openTodos({ todos }: Thread): string[] {
  const open = todos.filter(({ text, status }) => text !== "" && !CLOSED.test(status));
  const waiting = ({ status }: Todo): number => Number(status !== "in_progress");
  return open.sort((a, b) => waiting(a) - waiting(b)).map(({ text }) => text);
}

function withRequest(thread: Thread, text: string): Thread {
  const { firstRequests } = thread;
  if (firstRequests.length === MAX_FIRST_REQUESTS) return thread;
  return { ...thread, firstRequests: [...firstRequests, text.slice(0, MAX_KEPT_REQUEST_LENGTH)] };
}

/** From the first request that says something, else from one such as "hi". */
export function labelOfThread({ firstRequests }: Thread): { label?: string; request?: string } {
  const labelled = firstRequests.filter((text) => labelFrom(text) !== undefined);
  const request = labelled.find((text) => substanceOf(text) !== "none") ?? labelled[0];
  return request === undefined ? {} : { label: labelFrom(request), request };
}

function withReply(
  thread: Thread,
  { text: part, message, time, aside }: Step & { kind: "reply" },
): Thread {
  const latest = thread.replies.at(-1);
  const continues = message !== undefined && latest?.message === message;
  const reply = { text: continues ? joinParts(latest.text, part) : part, message, time, aside };
  const earlier =
    thread.replies.length < MAX_UNJUDGED
      ? thread.replies
      : Object.values(judgeReplies(thread)).flatMap((kept) => kept ?? []);
  return { ...thread, replies: [...earlier, reply] };
}

/** The newest reply with content, and the newest that only announces work. Judging is slow, so it waits until now. */
export function judgeReplies({ replies }: Thread): { narration?: Reply; response?: Reply } {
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
