import { advance, NEW_DIALOGUE, weightOf, type Dialogue } from "../dialogue/dialogue.js";
import type { Session, SessionReader, TranscriptFormat } from "../dialogue/format.js";
import { Recent } from "../dialogue/recent.js";
import { callSteps, isSaveCheck, resultOf } from "../dialogue/tools.js";
import type { Json, Result, Step } from "../dialogue/types.js";
import { addUsage, countIn, idIn, NO_USAGE, objectIn, objectsIn } from "../dialogue/values.js";
import { textBlocks, textIn, timed, toTokens } from "../dialogue/values.js";

const SKILL = /^<skill name="([^"]+)" location="[^"]*">\n/;
const SKILL_END = "\n</skill>";

const steps = (record: Json): Step[] => timed(record, untimedSteps(record));

function untimedSteps(record: Json): Step[] {
  if (record.type === "compaction")
    return [{ kind: "compaction", summary: textIn(record.summary) }];
  const message = record.type === "custom_message" ? record : objectIn(record.message);
  const text = textBlocks(message.content).join("\n\n");
  if (message.role === "assistant") return replySteps(message, text);
  if (message.role === "toolResult") {
    return [{ kind: "result", id: idIn(message.toolCallId) ?? "", ...judge(message, text) }];
  }
  if (isSaveCheck(text)) return [{ kind: "save-check" }];
  return message.role === "user" && text ? [{ kind: "request", text: asTyped(text) }] : [];
}

/** A skill's command is stored as the skill's whole text, and then the user's own words. */
function asTyped(text: string): string {
  const [name, end] = [SKILL.exec(text)?.[1], text.indexOf(SKILL_END)];
  if (!name || end < 0) return text;
  return `/skill:${name} ${text.slice(end + SKILL_END.length).trim()}`.trim();
}

function replySteps({ content, stopReason, errorMessage }: Json, text: string): Step[] {
  const calls = objectsIn(content).filter(({ type }) => type === "toolCall");
  const said: Step[] = text ? [{ kind: "reply", text, midTurn: calls.length > 0 }] : [];
  // The calls of a reply that was cut off never run.
  if (stopReason === "aborted") return [...said, { kind: "end", ending: "interrupted" }];
  if (stopReason === "error") {
    return [...said, { kind: "end", ending: "failed", error: textIn(errorMessage) }];
  }
  if (calls.length === 0) return [...said, { kind: "end", ending: "finished" }];
  return [
    ...said,
    ...calls.flatMap((call) => callSteps(idIn(call.id), call.name, objectIn(call.arguments))),
  ];
}

function judge({ isError }: Json, text: string): Result {
  if (isError !== true) return resultOf("ok", text);
  const wasStopped = /(?:Command|Operation) aborted$/.test(text.slice(-30));
  return wasStopped ? { outcome: "pending" } : resultOf("failed", text);
}

/** The records are a tree. Each gets its parent's dialogue, so the last one knows only its own branch. */
class PiReader implements SessionReader {
  private readonly dialogues = new Recent<Dialogue>();
  private readonly session: Session = { dialogue: NEW_DIALOGUE, subagent: false };
  private used = NO_USAGE;
  /** The time of the latest message, if it was a tool's result. */
  private resultAt = 0;

  take(record: Json): void {
    const { session } = this;
    if (record.type === "session") {
      session.sessionId ??= textIn(record.id);
      session.cwd ??= textIn(record.cwd);
      return;
    }
    const message = objectIn(record.message);
    const taken = steps(record).map((step) => this.placed(step, message));
    const parent =
      record.parentId === null ? NEW_DIALOGUE : this.dialogues.get(idIn(record.parentId) ?? "");
    session.dialogue = taken.reduce(advance, parent ?? session.dialogue);
    const id = idIn(record.id);
    if (id) this.dialogues.set(id, session.dialogue, weightOf(taken));
    if (message.role === "toolResult") this.resultAt = Number(message.timestamp);
    if (message.role !== "assistant") return;
    this.resultAt = 0;
    session.model = textIn(message.model) ?? session.model;
    const { input, output, cacheRead, cacheWrite } = objectIn(message.usage);
    this.used = addUsage(this.used, {
      input: countIn(input),
      output: countIn(output),
      cacheRead: countIn(cacheRead),
      cacheWrite: countIn(cacheWrite),
    });
  }

  finish(): Session {
    return { ...this.session, tokens: toTokens(this.used) };
  }

  /** A message that was typed before the result that it follows steers that turn. */
  private placed(step: Step, { timestamp }: Json): Step {
    if (step.kind !== "request" || !(Number(timestamp) < this.resultAt)) return step;
    return { kind: "addition", addition: { kind: "message", text: step.text }, time: step.time };
  }
}

export const format: TranscriptFormat = {
  recognises: (record) =>
    record.type === "session" && ["id", "timestamp", "cwd"].every((key) => textIn(record[key])),
  steps,
  reader: () => new PiReader(),
  marks: {
    user: /"message": ?\{"role": ?"user"|^\{"type": ?"(?:compaction|custom_message)"/,
    agent: /"message": ?\{"role": ?"assistant"/,
    result: /"role": ?"toolResult"/,
  },
};
