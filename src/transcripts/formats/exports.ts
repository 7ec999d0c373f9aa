import { isObject } from "../../support/json.js";
import type { Json } from "../types.js";
import { objectIn, objectsIn, textBlocks, textIn, timeIn } from "../values.js";

export interface Utterance {
  speaker: "user" | "assistant";
  text: string;
  /** In milliseconds. */
  time?: number;
}

/** A visible message, with the ones on either side of it on its own branch. */
export interface Said extends Utterance {
  previous?: Utterance;
  next?: Utterance;
}

export interface ExportedChat {
  format: "chatgpt" | "claude.ai";
  title?: string;
  /** From every branch. */
  messages: Said[];
}

export const isExportedChat = (record: Json): boolean =>
  isObject(record.mapping) || Array.isArray(record.chat_messages);

export function readExportedChat(record: Json): ExportedChat {
  return isObject(record.mapping)
    ? { format: "chatgpt", title: textIn(record.title), messages: chatGptMessages(record) }
    : { format: "claude.ai", title: textIn(record.name), messages: claudeMessages(record) };
}

function link(previous: Said | undefined, said: Said, preferred: boolean): void {
  said.previous = previous;
  if (previous && (preferred || !previous.next)) previous.next = said;
}

function chatGptMessages(record: Json): Said[] {
  const nodes = new Map(Object.entries(objectIn(record.mapping)));
  const parentOf = (id: string): string | undefined => textIn(objectIn(nodes.get(id)).parent);
  const current = new Set<string>();
  for (let id = textIn(record.current_node); id && !current.has(id); id = parentOf(id)) {
    current.add(id);
  }
  const visible = new Map<string, Said>();
  for (const [id, node] of nodes) {
    const said = chatGptMessage(objectIn(objectIn(node).message));
    if (said) visible.set(id, said);
  }
  // The nearest visible message above each hidden node, so that no chain is walked twice.
  const above = new Map<string, Said | undefined>();
  for (const [id, said] of visible) {
    const passed: string[] = [];
    let up = parentOf(id);
    for (; up && !visible.has(up) && !above.has(up); up = parentOf(up)) {
      above.set(up, undefined);
      passed.push(up);
    }
    const previous = up ? (visible.get(up) ?? above.get(up)) : undefined;
    for (const hidden of passed) above.set(hidden, previous);
    link(previous, said, current.has(id));
  }
  return [...visible.values()];
}

function chatGptMessage(message: Json): Said | undefined {
  const speaker = objectIn(message.author).role;
  const { content_type: type, parts } = objectIn(message.content);
  if (speaker !== "user" && speaker !== "assistant") return undefined;
  if ((message.recipient ?? "all") !== "all") return undefined;
  if (type !== "text" && type !== "multimodal_text") return undefined;
  if (objectIn(message.metadata).is_visually_hidden_from_conversation) return undefined;
  // Citations are placeholders between two private-use characters.
  const text = textBlocks(parts, [])
    .join("\n")
    .replace(/\ue200[^\ue200\ue201]*\ue201/g, "");
  return text ? { speaker, text, time: timeIn(message.create_time) } : undefined;
}

function claudeMessages(record: Json): Said[] {
  const messages = objectsIn(record.chat_messages).flatMap((message): Said[] => {
    // `text` repeats the blocks, thinking included.
    const hasBlocks = objectsIn(message.content).length > 0;
    const text = textBlocks(hasBlocks ? message.content : message.text).join("\n\n");
    const speaker = message.sender === "human" ? "user" : "assistant";
    return text ? [{ speaker, text, time: timeIn(message.created_at) }] : [];
  });
  messages.forEach((said, at) => link(messages[at - 1], said, true));
  return messages;
}
