import type { Entry } from "../entry/schema.js";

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
  /** The open to-dos, those in progress first. */
  todos: string[];
  /** Undefined when the transcript counts none. */
  tokens?: Tokens;
  /** Undefined when a compaction could be in a part that was not read. */
  coverage?: Entry["coverage"];
  /** True for a subagent's own transcript, which has no main thread. */
  subagent: boolean;
  /** True when only the start and the end of the file were read. */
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
}

/** What a record means, whichever agent wrote it. */
export type Step =
  | { kind: "request"; text: string }
  /** `aside` marks a remark between tool calls. */
  | ({ kind: "reply"; aside?: boolean } & Reply)
  | { kind: "compaction"; summary?: string }
  | { kind: "todos"; todos: Todo[]; merge?: boolean }
  | { kind: "task"; id: string; text?: string; status?: string };

/** Where the conversation stands after some steps. Never changed, so branches can share one. */
export interface Thread {
  label?: string;
  /** The label of a first request such as "hi", for want of a better one. */
  weakLabel?: string;
  response?: Reply;
  /** The newest reply that only announces work. */
  narration?: Reply;
  /** The newest reply, whatever it says, for its next part to join. */
  latest?: Reply;
  summary?: string;
  compacted: boolean;
  todos: readonly Todo[];
}

export interface Session extends Pick<Transcript, "sessionId" | "cwd" | "model" | "tokens"> {
  thread: Thread;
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
}
