import { Recent, UsageByMessage } from "../recent.js";
import { advance, NEW_THREAD, weightOf } from "../thread.js";
import type { Json, Session, SessionReader, Step, Thread, TranscriptFormat } from "../types.js";
import { countIn, idIn, objectIn, objectsIn, textBlocks, textIn } from "../values.js";
import { timeIn, todosIn } from "../values.js";

const NOT_TYPED =
  /^\s*(?:<(?:command-|local-command-|bash-|task-notification|ide_|system-reminder|user-prompt-submit-hook)|\[Request interrupted by user|Stop hook feedback:)/;

function steps(record: Json): Step[] {
  const message = objectIn(record.message);
  if (record.subtype === "compact_boundary") return [{ kind: "compaction" }];
  if (record.type === "user") return userSteps(record, message);
  if (record.type !== "assistant" || isSynthetic(record)) return [];
  const text = textBlocks(message.content).join("\n\n");
  const time = timeIn(record.timestamp);
  const reply: Step[] = text ? [{ kind: "reply", text, message: idIn(message.id), time }] : [];
  return [...reply, ...objectsIn(message.content).flatMap(toolSteps)];
}

/** Written by the client in the model's place, as for an API error. */
function isSynthetic(record: Json): boolean {
  return record.isApiErrorMessage === true || objectIn(record.message).model === "<synthetic>";
}

function userSteps(record: Json, { content }: Json): Step[] {
  const blocks = textBlocks(content);
  if (record.isCompactSummary)
    return [{ kind: "compaction", summary: textIn(blocks.join("\n\n")) }];
  if (objectsIn(content).some(({ type }) => type === "tool_result")) {
    // A new task has no id until its result.
    const task = objectIn(objectIn(record.toolUseResult).task);
    const [id, text] = [idIn(task.id), textIn(task.subject)];
    return id && text ? [{ kind: "task", id, text }] : [];
  }
  const text = blocks.filter((block) => !NOT_TYPED.test(block)).join("\n\n");
  return text && !record.isMeta ? [{ kind: "request", text }] : [];
}

function toolSteps({ type, name, input }: Json): Step[] {
  if (type !== "tool_use") return [];
  const { todos, taskId, subject, status } = objectIn(input);
  if (name === "TodoWrite" && Array.isArray(todos)) {
    return [{ kind: "todos", todos: todosIn(todos, "content") }];
  }
  const id = name === "TaskUpdate" ? idIn(taskId) : undefined;
  return id ? [{ kind: "task", id, text: textIn(subject), status: textIn(status) }] : [];
}

/** The records are a tree. Each gets its parent's thread, so the last one knows only its own branch. */
class ClaudeReader implements SessionReader {
  private readonly threads = new Recent<Thread>();
  private readonly usage = new UsageByMessage();
  /** The subjects of tasks that are waiting for their id, by tool call. */
  private readonly subjects = new Recent<string>();
  private readonly session: Session = { thread: NEW_THREAD, subagent: false };
  private hasMainThread = false;

  take(record: Json): void {
    const { session } = this;
    const message = objectIn(record.message);
    if (record.type === "assistant") this.count(record, message);
    session.cwd ??= textIn(record.cwd);
    if (record.isSidechain === true) return void (session.subagent = !this.hasMainThread);
    // A fork starts with a copy of another session's records.
    session.sessionId = textIn(record.sessionId) ?? session.sessionId;
    const isTalk = record.type === "user" || record.type === "assistant";
    const taken = [...steps(record), ...this.createdTasks(record, message)];
    const thread = taken.reduce(advance, this.parentOf(record, message));
    const uuid = idIn(record.uuid);
    if (uuid) this.threads.set(uuid, thread, weightOf(taken));
    if (isTalk || taken.length > 0) session.thread = thread;
    if (isTalk) [this.hasMainThread, session.subagent] = [true, false];
    if (record.type === "assistant" && !isSynthetic(record)) {
      session.model = textIn(message.model) ?? session.model;
    }
  }

  finish(): Session {
    return { ...this.session, tokens: this.usage.tokens() };
  }

  private parentOf(record: Json, message: Json): Thread {
    // The results of parallel calls are siblings, and none of them abandons the others.
    const isResult = objectsIn(message.content).some(({ type }) => type === "tool_result");
    const parent = idIn(record.parentUuid) ?? idIn(record.logicalParentUuid);
    const isRoot = record.parentUuid === null && !parent && record.type === "user";
    if (isRoot && !record.isCompactSummary && !isResult) return NEW_THREAD;
    return (parent && !isResult ? this.threads.get(parent) : undefined) ?? this.session.thread;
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

export const claude: TranscriptFormat = {
  agent: "claude",
  recognises: (record) =>
    typeof record.type === "string" &&
    ("parentUuid" in record ||
      "leafUuid" in record ||
      record.type === "file-history-snapshot" ||
      (["user", "assistant"].includes(record.type) && "content" in objectIn(record.message))),
  steps,
  reader: () => new ClaudeReader(),
};
