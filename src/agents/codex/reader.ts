import { isObject } from "../../support/json.js";
import { NEW_DIALOGUE } from "../dialogue/dialogue.js";
import type { Session, SessionReader, TranscriptFormat } from "../dialogue/format.js";
import { History } from "../dialogue/history.js";
import { isSaveCheck } from "../dialogue/tools.js";
import type { Json, Step } from "../dialogue/types.js";
import { addGrowth, combine, countIn, NO_USAGE, objectIn, textBlocks } from "../dialogue/values.js";
import { inclusiveUsage, textIn, timed, timeIn, toTokens, totalOf } from "../dialogue/values.js";
import type { Usage } from "../dialogue/values.js";
import { eventSteps, subagentSteps, toolSteps } from "./tools.js";

const NOT_TYPED =
  /^\s*(?:# AGENTS\.md|<\/?(?:environment_context|turn_aborted|subagent_notification|user_instructions|user_shell_command|user_action|skill|hook_prompt|image)\b)/;
const AFTER_EDITOR_CONTEXT = "## My request for Codex:";
const WRAPPERS = ["session_meta", "turn_context", "response_item", "event_msg", "compacted"];
const HEADER_KEYS = ["id", "timestamp", "git"];
/** A fork's copy of its parent's records is written as the file is created. */
const REPLAY_MS = 1000;

/** The oldest files have their items at the top level, after a bare header. */
const payloadOf = (record: Json): Json => (isObject(record.payload) ? record.payload : record);
const isBareHeader = (record: Json): boolean =>
  !("type" in record) &&
  "id" in record &&
  "timestamp" in record &&
  ("instructions" in record || Object.keys(record).every((key) => HEADER_KEYS.includes(key)));
const isOwn = (record: Json): boolean =>
  (isObject(record.payload) && WRAPPERS.includes(record.type as string)) ||
  isBareHeader(record) ||
  "record_type" in record;
/** Any client of OpenAI's Responses API may have written this. */
const isBareMessage = (record: Json): boolean =>
  record.type === "message" && "role" in record && Array.isArray(record.content);

const steps = (record: Json): Step[] => timed(record, untimedSteps(record));

function untimedSteps(record: Json): Step[] {
  const item = payloadOf(record);
  if (record.type === "compacted") return [{ kind: "compaction", summary: textIn(item.message) }];
  if (item.type === "context_compacted") return [{ kind: "compaction" }];
  // Events repeat the messages, and some releases leave them out.
  if (item !== record && record.type !== "response_item") return eventSteps(item);
  if (item.type !== "message") return toolSteps(item);

  const blocks = textBlocks(item.content, ["input_text", "output_text", "text"]);
  if (item.role === "assistant" && blocks.length > 0) {
    const aside = item.phase === "commentary";
    const reply: Step = { kind: "reply", text: blocks.join(""), aside, midTurn: aside };
    return item.phase === "final_answer" ? [reply, { kind: "end", ending: "finished" }] : [reply];
  }
  if (item.role !== "user") return [];
  if (blocks.some(isSaveCheck)) return [{ kind: "save-check" }];
  const typed = blocks.filter((block) => !NOT_TYPED.test(block));
  const text = typed.join("\n\n").split(AFTER_EDITOR_CONTEXT).at(-1);
  return text ? [{ kind: "request", text }] : blocks.flatMap(subagentSteps);
}

function usageIn(value: unknown): Usage {
  const counts = objectIn(value);
  return inclusiveUsage({
    input: counts.input_tokens,
    output: counts.output_tokens,
    cacheRead: counts.cached_input_tokens,
    cacheWrite: counts.cache_write_input_tokens,
  });
}

class CodexReader implements SessionReader {
  private readonly history = new History();
  private readonly session: Session = { dialogue: NEW_DIALOGUE, subagent: false, cumulative: true };
  private used = NO_USAGE;
  private lastTotal: Usage | undefined;
  private startedAt: number | undefined;
  private marksTurns = false;
  private isWorking = false;
  private anonymous = true;

  take(record: Json): void {
    const { session } = this;
    const item = payloadOf(record);
    this.anonymous &&= !isOwn(record);
    if (record.type === "session_meta" || isBareHeader(record)) this.start(record, item);
    if (record.type === "turn_context") session.model = textIn(item.model) ?? session.model;
    if (item.type === "token_count") this.count(record, objectIn(item.info));
    if (item.type === "thread_rolled_back") this.history.dropTurns(countIn(item.num_turns));
    if (item.type === "task_started") [this.isWorking, this.marksTurns] = [false, true];
    this.history.put(steps(record).map((step) => this.placed(step)));
  }

  /** A message that comes before the turn has ended, and starts no other, steers this one. */
  private placed(step: Step): Step {
    const steers = step.kind === "request" && this.isWorking && this.marksTurns;
    if (step.kind === "call" || step.kind === "end") this.isWorking = step.kind === "call";
    return steers
      ? { kind: "addition", addition: { kind: "message", text: step.text }, time: step.time }
      : step;
  }

  finish(): Session {
    const { session, history, used, anonymous } = this;
    return { ...session, dialogue: history.dialogue(), tokens: toTokens(used), anonymous };
  }

  /** Later headers belong to the sessions that this one was forked from. */
  private start(record: Json, meta: Json): void {
    if (this.startedAt !== undefined) return;
    const { session } = this;
    this.startedAt = timeOf(record);
    session.sessionId = textIn(meta.id);
    session.cwd = textIn(meta.cwd);
    session.branch = textIn(objectIn(meta.git).branch);
    session.subagent = "subagent" in objectIn(meta.source);
    session.cumulative = !session.subagent && !textIn(meta.forked_from_id);
  }

  /** Totals are cumulative and events repeat, so only the growth between totals counts. */
  private count(record: Json, info: Json): void {
    const total = usageIn(info.total_token_usage);
    if (totalOf(total) === 0) return;
    const inherits = !this.session.cumulative;
    const beforeLastCall = (): Usage =>
      combine(total, usageIn(info.last_token_usage), (all, last) => Math.max(0, all - last));
    let before = this.lastTotal ?? (inherits ? beforeLastCall() : NO_USAGE);
    // A resumed session may start counting again.
    if (totalOf(total) < totalOf(before)) before = NO_USAGE;
    const isReplayed = inherits && timeOf(record) - (this.startedAt ?? NaN) < REPLAY_MS;
    if (!isReplayed) this.used = addGrowth(this.used, before, total);
    this.lastTotal = total;
  }
}

const timeOf = (record: Json): number => timeIn(record.timestamp) ?? NaN;

export const format: TranscriptFormat = {
  recognises: (record) => isOwn(record) || isBareMessage(record),
  steps,
  reader: () => new CodexReader(),
  marks: {
    user: /"role": ?"user"|"type": ?"(?:compacted|task_started|turn_aborted|thread_rolled_back)"|rejected by user/,
    agent: /"role": ?"assistant"|"type": ?"(?:function|custom_tool|local_shell)_call"/,
    result: /_call_output"/,
    end: /"type": ?"task_complete"/,
  },
};
