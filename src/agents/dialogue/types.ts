import type { ActivityStep, Addition, Ending, Outcome } from "../../entry/fields/activity.js";
import type { Entry } from "../../entry/schema.js";

export type Tokens = Required<NonNullable<Entry["tokens"]>>;

export type Json = Record<string, unknown>;

export interface Todo {
  id?: string;
  text: string;
  status: string;
}

export interface Reply {
  text: string;
  /** Replies with the same one are parts of one message. */
  message?: string;
  time?: number;
  /** True for a remark that is no response when it is short. */
  aside?: boolean;
}

export type Action = Pick<ActivityStep, "kind" | "text">;

export interface Result {
  outcome?: Outcome;
  /** The end of the output, and its start. */
  output?: string;
  opening?: string;
  /** Set when the command is still running: the name under which a later call waits for it. */
  process?: string;
}

/** What a record means, whichever agent wrote it. */
export type Step = { time?: number } & (
  | { kind: "request"; text: string }
  /** A slash command, which is a request unless `local-command` follows it. */
  | { kind: "command"; text: string }
  | { kind: "local-command" }
  /** With `answers`, it counts only if that call was to that tool, since any tool can print the same. */
  | { kind: "addition"; addition: Addition; answers?: { id: string; tool: string } }
  | { kind: "save-check" }
  /** `midTurn` marks a remark that more work follows. */
  | ({ kind: "reply"; midTurn?: boolean } & Reply)
  | { kind: "call"; id?: string; action: Action; outcome?: Outcome }
  | { kind: "wait"; id: string; on: string }
  | ({ kind: "result"; id: string; parts?: Result[] } & Result)
  | { kind: "end"; ending: Ending; error?: string }
  | { kind: "compaction"; summary?: string }
  /** `call` names the call that set them, which may yet be refused. */
  | { kind: "todos"; todos: Todo[]; merge?: boolean; call?: string }
  | { kind: "task"; id: string; text?: string; status?: string; call?: string }
);
