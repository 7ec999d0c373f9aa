// Most agents' hooks speak one protocol. A declaration says only where its agent departs from it.

/** A payload as the agent wrote it. */
export type RawPayload = Record<string, unknown>;

/** What the agent reads on standard output. Empty means carry on. */
export type HookOutput = Record<string, unknown>;

/** What we take from a payload. Nothing else of it is kept. */
export interface PayloadFacts {
  sessionId?: string;
  /** Where the agent is working now. */
  cwd?: string;
  /** The project that it was started in. */
  project?: string;
  /** The folders of a workspace that has several, of which the event is about one. */
  roots?: string[];
  transcriptPath?: string;
  /** For an agent that writes its transcript late: the time that the file has yet to catch up to. */
  transcriptDueAt?: number;
  model?: string;
  subagent: boolean;
  /** Why a session started, or what set off a compaction. */
  cause?: string;
  /** True when a compaction is announced before the agent knows whether it needs one. */
  tentative?: boolean;
  /** True when the agent throws away the answer to this start. */
  dropsBrief?: boolean;
  /** What the user has just asked. */
  request?: string;
  /** True when a `prompt` comes of a tool call, and not of a request. */
  midTurn?: boolean;
  /** The turn's final text. */
  text?: string;
  /** True when `text` is all the messages of the turn, joined. */
  textIsJoined?: boolean;
  turnId?: string;
  /** Whether the agent is about to stop, and so can be asked to go on. */
  stopping: boolean;
  /** Whether a hook, rather than the user, started this turn. */
  continued: boolean;
  permissionMode?: string;
}

/** The first of the values that is a string and not empty. */
export function firstText(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === "string" && value !== "");
}

export function commonFacts(raw: RawPayload): PayloadFacts {
  return {
    sessionId: firstText(raw.session_id),
    cwd: firstText(raw.cwd),
    transcriptPath: firstText(raw.transcript_path),
    model: firstText(raw.model),
    subagent: !!firstText(raw.agent_id) || /^subagent/i.test(firstText(raw.hook_event_name) ?? ""),
    cause: firstText(raw.source, raw.trigger),
    request: firstText(raw.prompt),
    text: firstText(raw.last_assistant_message),
    turnId: firstText(raw.turn_id),
    stopping: (firstText(raw.status) ?? "completed") === "completed",
    continued: raw.stop_hook_active === true,
    permissionMode: firstText(raw.permission_mode),
  };
}

/** Whether a payload is of the session that a variable's value names. */
export function isOfSession(raw: RawPayload, sessionId: string | undefined): boolean {
  return !!sessionId && raw.session_id === sessionId;
}

export const COMMON_REPLIES = {
  brief: (additionalContext: string): HookOutput => ({
    hookSpecificOutput: { hookEventName: "SessionStart", additionalContext },
  }),
  goOn: (reason: string): HookOutput => ({ decision: "block", reason }),
};

/** In the settings, a command sits in a group of its own. */
export function groupedHandler(command: string, timeout: number): object {
  return { hooks: [{ type: "command", command, timeout }] };
}
