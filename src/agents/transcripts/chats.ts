import type { Reporter } from "../../support/reporter.js";
import { formatBytes } from "../../support/text.js";
import { timeIn } from "../dialogue/values.js";
import { peek, readChunks, type Chunks } from "./bytes.js";
import { readExportedChat, type Said } from "./exports.js";
import { loadFormats, type NamedFormat } from "./formats.js";
import { layoutOf, readRecords } from "./records.js";

const MAX_CONVERSATION_BYTES = 128 * 2 ** 20;
const EXPORT_KEY = /[{,]\s*"(?:mapping"\s*:\s*\{|chat_messages"\s*:\s*\[)/;

export interface ChatMessage extends Said {
  /** An agent's name, `chatgpt` or `claude.ai`. */
  format: string;
  /** The conversation's, in an export. */
  title?: string;
  line?: number;
}

export type ChatKind = "transcript" | "export";

/** Judges a file by its first chunk. */
export async function chatKindOf(head: Buffer): Promise<ChatKind | undefined> {
  const text = head.toString("latin1").trimStart();
  const layout = await layoutOf(head);
  if (layout === "lines" && !text.startsWith("{") && !text.includes('}\n{"')) return undefined;
  const formats = await loadFormats();
  for await (const batch of readRecords([head], { limit: head.length + 8, layout })) {
    for (const { record } of batch) {
      const format = formats.find((each) => each.recognises(record));
      if (format) return format.isExport ? "export" : "transcript";
    }
  }
  // The first record may be longer than the chunk.
  if (EXPORT_KEY.test(text)) return "export";
  return /^\{[^\n]{0,2000}"(?:parentUuid|payload|role)":/.test(text) ? "transcript" : undefined;
}

/** Whether a file is an agent's transcript or a ChatGPT or Claude.ai export. Reads only its start. */
export async function isChatFile(path: string): Promise<boolean> {
  const chunks = readChunks(path);
  try {
    return (await chatKindOf((await peek(chunks))[0])) !== undefined;
  } finally {
    await chunks.return(undefined);
  }
}

export interface ChatOptions {
  path: string;
  kind: ChatKind;
  /** Only messages that match are given, and conversations that do not are never decoded. */
  holding: RegExp;
  reporter?: Reporter;
}

/** What people and models said to each other, on every branch. Never thinking or a tool's output. */
export async function* chatMessages(
  chunks: Chunks,
  { path, kind, holding, reporter }: ChatOptions,
): AsyncGenerator<ChatMessage> {
  const isExport = kind === "export";
  const batches = readRecords(chunks, {
    limit: MAX_CONVERSATION_BYTES,
    wanted: isExport ? (bytes) => holding.test(bytes.toString("latin1")) : undefined,
    onOversized: () =>
      reporter?.warn(
        `passed over a record larger than ${formatBytes(MAX_CONVERSATION_BYTES)} in '${path}'`,
      ),
    onBroken: () =>
      isExport && reporter?.warn(`passed over a conversation of invalid JSON in '${path}'`),
    onCutShort: () =>
      isExport &&
      reporter?.warn(`'${path}' ends in the middle of a conversation`, "export it again"),
  });
  const formats = await loadFormats();
  let format: NamedFormat | undefined;
  let latest: ChatMessage | undefined;
  for await (const batch of batches) {
    for (const { record, line } of batch) {
      if (isExport) {
        const { messages = [], format = "", title } = readExportedChat(record) ?? {};
        for (const said of messages) if (holding.test(said.text)) yield { ...said, format, title };
        continue;
      }
      format ??= formats.find((each) => each.recognises(record));
      for (const step of format?.steps(record) ?? []) {
        if (step.kind !== "request" && step.kind !== "reply") continue;
        const speaker = step.kind === "request" ? "user" : "assistant";
        const said: Said = { speaker, text: step.text, time: timeIn(record.timestamp) };
        if (latest && holding.test(latest.text)) yield { ...latest, next: said };
        const previous = latest && { speaker: latest.speaker, text: latest.text };
        latest = { ...said, previous, format: format?.agent ?? "", line };
      }
    }
  }
  if (latest && holding.test(latest.text)) yield latest;
}
