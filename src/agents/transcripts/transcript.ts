import type { Entry } from "../../entry/schema.js";
import type { Tokens } from "../dialogue/types.js";
import type { AgentName } from "../list.js";
import type { UNKNOWN } from "../unknown.js";

export type TranscriptAgent = AgentName;
/** Of their exports, the conversation that was updated last is read. */
export type ChatService = "chatgpt" | "claude.ai";

/** What a checkpoint takes from an agent's transcript. */
export interface Transcript {
  agent: TranscriptAgent | ChatService | typeof UNKNOWN;
  sessionId?: string;
  /** Where the session started. */
  cwd?: string;
  model?: string;
  /** The last substantive response of the main agent, verbatim. */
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
