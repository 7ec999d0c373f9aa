import { advance, NEW_DIALOGUE, weightOf, type Dialogue } from "../dialogue/dialogue.js";
import type { Session, SessionReader, TranscriptFormat } from "../dialogue/format.js";
import { Recent, UsageByMessage } from "../dialogue/recent.js";
import type { Json, Step } from "../dialogue/types.js";
import { countIn, idIn, objectIn, objectsIn, textIn, timed, timeIn } from "../dialogue/values.js";
import { isSynthetic, queuedSteps, steps } from "./steps.js";

const MAX_QUEUED = 50;

/** The records are a tree. Each gets its parent's dialogue, so the last one knows only its own branch. */
class ClaudeReader implements SessionReader {
  private readonly dialogues = new Recent<Dialogue>();
  private readonly usage = new UsageByMessage();
  /** The subjects of tasks that are waiting for their id, by tool call. */
  private readonly subjects = new Recent<string>();
  private readonly session: Session = { dialogue: NEW_DIALOGUE, subagent: false };
  private hasMainAgent = false;
  /** What was typed while the agent worked, and has not been delivered. */
  private queue: Step[][] = [];
  /** What was delivered in the middle of a turn, which older releases record nowhere else. */
  private delivered: Step[] = [];
  private lastMessage: string | undefined;
  /** True once a turn's end has been recorded, so that a reply without one is not the last. */
  private marksEnds = false;

  take(record: Json): void {
    const { session } = this;
    const message = objectIn(record.message);
    const isTalk = record.type === "user" || record.type === "assistant";
    if (record.type === "assistant") this.count(record, message);
    session.cwd ??= textIn(record.cwd);
    if (record.type === "queue-operation") return this.takeQueued(record);
    if (record.isSidechain === true) {
      if (this.hasMainAgent) return;
      session.subagent = true;
    } else if (isTalk && !this.hasMainAgent) {
      if (session.subagent) session.dialogue = NEW_DIALOGUE;
      [this.hasMainAgent, session.subagent] = [true, false];
    }
    // A fork starts with a copy of another session's records.
    session.sessionId = textIn(record.sessionId) ?? session.sessionId;
    session.branch = textIn(record.gitBranch) ?? session.branch;

    const taken = [
      ...(isTalk ? this.delivered.splice(0) : []),
      ...timed(record, steps(record, this.marksEnds)),
      ...this.createdTasks(record, message),
    ];
    this.marksEnds ||= record.subtype === "stop_hook_summary";
    const dialogue = taken.reduce(advance, this.parentOf(record, message));
    const uuid = idIn(record.uuid);
    if (uuid) this.dialogues.set(uuid, dialogue, weightOf(taken));
    if (isTalk || taken.length > 0) session.dialogue = dialogue;
    if (record.type !== "assistant") return;
    this.lastMessage = idIn(message.id);
    if (!isSynthetic(record)) session.model = textIn(message.model) ?? session.model;
  }

  finish(): Session {
    const waiting = [...this.delivered, ...this.queue.flat()];
    const dialogue = waiting.reduce(advance, this.session.dialogue);
    return { ...this.session, dialogue, tokens: this.usage.tokens() };
  }

  private takeQueued({ operation, content, timestamp }: Json): void {
    if (operation === "enqueue") {
      this.queue = [...this.queue, queuedSteps(content, timeIn(timestamp))].slice(-MAX_QUEUED);
    } else if (operation === "remove") this.delivered.push(...(this.queue.shift() ?? []));
    // The user took them back, or they come next as an ordinary message.
    else this.queue = operation === "dequeue" ? this.queue.slice(1) : [];
  }

  private parentOf(record: Json, message: Json): Dialogue {
    // The results of parallel calls are siblings, and none of them abandons the others.
    const isResult = objectsIn(message.content).some(({ type }) => type === "tool_result");
    const parent = idIn(record.parentUuid) ?? idIn(record.logicalParentUuid);
    const isRoot = record.parentUuid === null && !parent && record.type === "user";
    if (isRoot && !record.isCompactSummary && !isResult) return NEW_DIALOGUE;
    // Nor does the rest of their message, or a report of their progress.
    const goesOn = record.type === "progress" || (!!message.id && message.id === this.lastMessage);
    const branches = parent && !isResult && !goesOn;
    return (branches ? this.dialogues.get(parent) : undefined) ?? this.session.dialogue;
  }

  private createdTasks(record: Json, { content }: Json): Step[] {
    const id = idIn(objectIn(objectIn(record.toolUseResult).task).id);
    return objectsIn(content).flatMap((block): Step[] => {
      const subject = block.name === "TaskCreate" && textIn(objectIn(block.input).subject);
      if (subject) this.subjects.set(idIn(block.id) ?? "", subject, subject.length);
      const text = id && this.subjects.get(idIn(block.tool_use_id) ?? "");
      return id && text ? [{ kind: "task", id, text }] : [];
    });
  }

  private count(record: Json, message: Json): void {
    const usage = objectIn(message.usage);
    this.usage.add(idIn(message.id) ?? idIn(record.requestId), {
      input: countIn(usage.input_tokens),
      output: countIn(usage.output_tokens),
      cacheRead: countIn(usage.cache_read_input_tokens),
      cacheWrite: countIn(usage.cache_creation_input_tokens),
    });
  }
}

export const format: TranscriptFormat = {
  recognises: (record) =>
    typeof record.type === "string" &&
    // Qwen Code's records have the same links, around another kind of message.
    !("parts" in objectIn(record.message) || "systemPayload" in record) &&
    ("parentUuid" in record ||
      "leafUuid" in record ||
      record.type === "file-history-snapshot" ||
      (["user", "assistant"].includes(record.type) && "content" in objectIn(record.message))),
  steps: (record) => timed(record, steps(record, false)),
  reader: () => new ClaudeReader(),
  isStub: ({ cwd, dialogue }) => !cwd && dialogue.replies.length === 0,
  marks: {
    user: /"role": ?"user", ?"content": ?(?:"|\[\{ ?"type": ?"(?:text|image)")|"compact_boundary"|"queued_command"|"queue-operation"|"content": ?"(?:The user doesn't want to|User has (?:answered|approved)|Your questions have)/,
    agent: /"(?:role|type)": ?"assistant"(?![^]*"type": ?"thinking")/,
    result: /"tool_use_id"|"tool_result"/,
    end: /"(?:stop_hook_summary|turn_duration|<synthetic>)"/,
  },
};
