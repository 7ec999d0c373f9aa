import { advanceProgress, NO_PROGRESS } from "./activity/progress.js";
import { labelOf } from "./label.js";
import { MAX_SAVE_CHECK_REPLY, substanceOf } from "./substance.js";
import type { Step, Thread, Todo } from "./types.js";

export const NEW_THREAD: Thread = { compacted: false, todos: [], progress: NO_PROGRESS };

const MOST_TODOS = 200;
const LONGEST_ASIDE = 240;
const LONGEST_JOINED_REPLY = 2 ** 20;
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
      const todos = step.todos.slice(0, MOST_TODOS);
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
  if (thread.label !== undefined) return thread;
  const label = labelOf(text);
  if (label === undefined) return thread;
  if (substanceOf(text) !== "none") return { ...thread, label };
  return { ...thread, weakLabel: thread.weakLabel ?? label };
}

function withReply(
  thread: Thread,
  { text: part, message, time, aside }: Step & { kind: "reply" },
): Thread {
  const continues = message !== undefined && thread.latest?.message === message;
  const text = continues ? joinParts(thread.latest?.text ?? "", part) : part;
  const next: Thread = { ...thread, latest: { text, message, time } };
  const substance = substanceOf(text);
  if (substance === "content" && !(aside && text.length <= LONGEST_ASIDE))
    next.response = next.latest;
  else if (substance !== "none") next.narration = next.latest;
  return next;
}

/** A message's lines are its blocks in turn, or ever longer copies of the same block. */
function joinParts(earlier: string, part: string): string {
  const isCopy = part.length >= earlier.length && part.startsWith(earlier);
  return isCopy || earlier.length > LONGEST_JOINED_REPLY ? part : `${earlier}\n\n${part}`;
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
  const room = todos.length < MOST_TODOS ? todos : todos.filter((old) => !CLOSED.test(old.status));
  return room.length < MOST_TODOS ? [...room, task] : room;
}
