import type { ActivityStep, Addition, Ending, Outcome } from "../../entry/fields/activity.js";
import type { Entry } from "../../entry/schema.js";
import type { Progress } from "./activity/progress.js";

export type TranscriptAgent = "claude" | "codex" | "gemini" | "cursor";
/** Of their exports, the conversation that was updated last is read. */
export type ChatService = "chatgpt" | "claude.ai";
export type Tokens = Required<NonNullable<Entry["tokens"]>>;

/** What a checkpoint takes from an agent's transcript. */
export interface Transcript {
  agent: TranscriptAgent | ChatService;
  sessionId?: string;
  /** Where the session started. */
  cwd?: string;
  model?: string;
  /** The last substantive response of the main thread, verbatim. */
  response?: string;
  /** When it was written, in milliseconds, where the format says. */
  respondedAt?: number;
  /** True when the response is a compaction's summary, because nothing else survives. */
  bestAvailable: boolean;
  /** From the first real request. */
  label?: string;
  /** The start of that request, verbatim. */
  request?: string;
  /** The open to-dos, those in progress first. */
  todos: string[];
  /** Undefined when the transcript counts none. */
  tokens?: Tokens;
  /** Undefined when a compaction could be in a part that was not read. */
  coverage?: Entry["coverage"];
  /** True for a subagent's own transcript. */
  subagent: boolean;
  /** True when only part of the file was read. */
  abridged: boolean;
}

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

/** Where the conversation stands after some steps. Never changed, so branches can share one. */
export interface Thread {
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

export interface Session extends Pick<Transcript, "sessionId" | "cwd" | "model" | "tokens"> {
  thread: Thread;
  /** The git branch, where the format says. */
  branch?: string;
  subagent: boolean;
  /** True when the last count in the file is the whole session's. */
  cumulative?: boolean;
}

export interface SessionReader {
  take(record: Json): void;
  finish(): Session;
}

export interface TranscriptFormat {
  agent: Transcript["agent"];
  /** Whether only this agent writes such a record. */
  recognises(record: Json): boolean;
  /** A record's steps, whichever branch it is on. */
  steps(record: Json): Step[];
  reader(): SessionReader;
  /** How to tell a line's kind from its first bytes, to skim a long file. */
  marks?: Marks;
}

export interface Marks {
  /** The user typed, answered, refused or interrupted, or the session was compacted. */
  user: RegExp;
  /** The agent spoke or called a tool. */
  agent: RegExp;
  result: RegExp;
  /** The record says how a turn ended. */
  end?: RegExp;
}
