import { advance, NEW_DIALOGUE } from "../dialogue/dialogue.js";
import type { Session, SessionReader, TranscriptFormat } from "../dialogue/format.js";
import type { Json, Step } from "../dialogue/types.js";
import { addUsage, countIn, NO_USAGE, objectIn, textIn } from "../dialogue/values.js";
import { toTokens, type Usage } from "../dialogue/values.js";
import { database } from "./database.js";
import { steps } from "./steps.js";

/** The input leaves out what a cache held, and the output leaves out reasoning. */
function usageIn(tokens: unknown): Usage {
  const { input, output, reasoning, cache } = objectIn(tokens);
  return {
    input: countIn(input),
    output: countIn(output) + countIn(reasoning),
    cacheRead: countIn(objectIn(cache).read),
    cacheWrite: countIn(objectIn(cache).write),
  };
}

class OpenCodeReader implements SessionReader {
  private readonly session: Session = { dialogue: NEW_DIALOGUE, subagent: false };
  private used = NO_USAGE;
  /** In an export, the first of the messages that `/undo` took back. */
  private undone: string | undefined;
  private isUndone = false;
  /** When the latest reply that left its turn open was done. */
  private workedUntil = 0;

  take(record: Json): void {
    const { session } = this;
    const info = objectIn(record.info);
    if ("directory" in info) return this.start(info);
    this.used = addUsage(this.used, usageIn(info.tokens));
    if ((this.isUndone ||= this.undone !== undefined && info.id === this.undone)) return;
    session.model = textIn(info.modelID) ?? session.model;
    const taken = steps(record).map((step) => this.placed(step));
    session.dialogue = taken.reduce(advance, session.dialogue);
    if (info.role !== "assistant") return;
    const { completed } = objectIn(info.time);
    this.workedUntil = info.finish === "tool-calls" ? Number(completed) : 0;
  }

  /** Older releases keep no total for the session. */
  finish(): Session {
    return { ...this.session, tokens: this.session.tokens ?? toTokens(this.used) };
  }

  private start(info: Json): void {
    const { session } = this;
    session.sessionId = textIn(info.id);
    session.cwd = textIn(info.directory);
    session.subagent = textIn(info.parentID) !== undefined;
    session.tokens = toTokens(usageIn(info.tokens));
    session.cumulative = session.tokens !== undefined;
    this.undone = textIn(objectIn(info.revert).messageID);
  }

  /** A message that was typed while the agent worked steers that turn. */
  private placed(step: Step): Step {
    if (step.kind !== "request" || !((step.time ?? Infinity) < this.workedUntil)) return step;
    return { kind: "addition", addition: { kind: "message", text: step.text }, time: step.time };
  }
}

export const format: TranscriptFormat = {
  recognises({ info }) {
    const { id, directory } = objectIn(info);
    return typeof directory === "string" && typeof id === "string" && id.startsWith("ses_");
  },
  steps,
  reader: () => new OpenCodeReader(),
  database,
};
