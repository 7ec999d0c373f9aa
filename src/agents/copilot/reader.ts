import { basename, dirname, join } from "node:path";
import { isObject } from "../../support/json.js";
import { advance, NEW_DIALOGUE } from "../dialogue/dialogue.js";
import type { Session, SessionReader, TranscriptFormat } from "../dialogue/format.js";
import type { Json, Todo } from "../dialogue/types.js";
import { addUsage, inclusiveUsage, NO_USAGE, objectIn, textIn } from "../dialogue/values.js";
import { toTokens, type Usage } from "../dialogue/values.js";
import { orElse } from "../folders.js";
import { readDatabase } from "../sqlite/database.js";
import { EVENTS } from "./home.js";
import { isOfSubagent, steps } from "./steps.js";

const MAX_TODO_BYTES = 4096;

function usageIn(value: unknown): Usage {
  const counts = objectIn(value);
  return inclusiveUsage({
    input: counts.inputTokens,
    output: counts.outputTokens,
    cacheRead: counts.cacheReadTokens,
    cacheWrite: counts.cacheWriteTokens,
  });
}

class CopilotReader implements SessionReader {
  private readonly session: Session = { dialogue: NEW_DIALOGUE, subagent: false };
  private byCall = NO_USAGE;
  /** Older releases count only as they exit. */
  private atExit = NO_USAGE;

  take(record: Json): void {
    const { session } = this;
    const { type } = record;
    const data = objectIn(record.data);
    if (type === "session.usage_record") this.byCall = addUsage(this.byCall, usageIn(data.usage));
    if (isOfSubagent(record)) return;
    if (type === "session.shutdown") {
      const models = Object.values(objectIn(data.modelMetrics));
      this.atExit = models.map((each) => usageIn(objectIn(each).usage)).reduce(addUsage, NO_USAGE);
    }
    if (type === "session.start") session.sessionId ??= textIn(data.sessionId);
    const context = type === "session.context_changed" ? data : objectIn(data.context);
    session.cwd ??= textIn(context.cwd);
    session.branch = textIn(context.branch) ?? session.branch;
    const model = type === "assistant.message" ? data.model : (data.newModel ?? data.selectedModel);
    session.model = textIn(model) ?? session.model;
    session.dialogue = steps(record).reduce(advance, session.dialogue);
  }

  finish(): Session {
    return { ...this.session, tokens: toTokens(this.byCall) ?? toTokens(this.atExit) };
  }
}

/** The model keeps them by SQL, in a database beside the events. */
function todosBeside(path: string): Todo[] {
  if (basename(path) !== EVENTS) return [];
  return orElse([], () =>
    readDatabase(join(dirname(path), "session.db"), (database) =>
      Array.from(database.rows("todos"), (row) => ({
        text: textIn(row.value("title", MAX_TODO_BYTES)) ?? "",
        status: textIn(row.value("status", MAX_TODO_BYTES)) ?? "pending",
      })),
    ),
  );
}

export const format: TranscriptFormat = {
  recognises: ({ type, data }) =>
    type === "session.start" && isObject(data) && "sessionId" in data && "copilotVersion" in data,
  steps,
  reader: () => new CopilotReader(),
  todosBeside,
  marks: {
    user: /^\{"type": ?"(?:user\.message|abort|session\.(?:compaction_complete|error|task_complete))"/,
    agent: /^\{"type": ?"assistant\.message"/,
    result: /^\{"type": ?"tool\.execution_complete"/,
  },
};
