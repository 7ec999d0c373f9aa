import { isObject } from "../../support/json.js";
import { advance, NEW_DIALOGUE } from "../dialogue/dialogue.js";
import type { Session } from "../dialogue/format.js";
import type { Json, Step } from "../dialogue/types.js";
import { objectIn, objectsIn, textBlocks, textIn, timeIn } from "../dialogue/values.js";
import type { NamedFormat } from "./formats.js";
import type { ChatService } from "./transcript.js";

export interface Utterance {
  speaker: "user" | "assistant";
  text: string;
  /** In milliseconds. */
  time?: number;
}

/** A visible message, with the ones on either side of it on its own branch. */
export interface Said extends Utterance {
  previous?: Said;
  next?: Said;
  model?: string;
}

export interface ExportedChat {
  format: ChatService;
  id?: string;
  title?: string;
  updatedAt?: number;
  /** From every branch. */
  messages: Said[];
  /** The last message of the branch that the user was on. */
  last?: Said;
}

/** Undefined for a record that is no conversation. */
export function readExportedChat(record: Json): ExportedChat | undefined {
  if (isObject(record.mapping)) return chatGptChat(record);
  return Array.isArray(record.chat_messages) ? claudeChat(record) : undefined;
}

function link(previous: Said | undefined, said: Said, preferred: boolean): void {
  said.previous = previous;
  if (previous && (preferred || !previous.next)) previous.next = said;
}

function chatGptChat(record: Json): ExportedChat {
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
  const messages = [...visible.values()];
  return {
    format: "chatgpt",
    id: textIn(record.conversation_id) ?? textIn(record.id),
    title: textIn(record.title),
    updatedAt: timeIn(record.update_time),
    messages,
    last: visible.get([...current].find((id) => visible.has(id)) ?? "") ?? newestLeaf(messages),
  };
}

function newestLeaf(messages: Said[]): Said | undefined {
  const leaves = messages.filter(({ next }) => !next);
  return leaves.sort((a, b) => (a.time ?? 0) - (b.time ?? 0)).at(-1);
}

function chatGptMessage(message: Json): Said | undefined {
  const speaker = objectIn(message.author).role;
  const { content_type: type, parts } = objectIn(message.content);
  const metadata = objectIn(message.metadata);
  if (speaker !== "user" && speaker !== "assistant") return undefined;
  if ((message.recipient ?? "all") !== "all") return undefined;
  if (type !== "text" && type !== "multimodal_text") return undefined;
  const text = metadata.is_visually_hidden_from_conversation
    ? ""
    : textBlocks(parts, []).join("\n");
  const [time, model] = [timeIn(message.create_time), textIn(metadata.model_slug)];
  return text ? { speaker, text, time, model } : undefined;
}

function claudeChat(record: Json): ExportedChat {
  const messages = objectsIn(record.chat_messages).flatMap((message): Said[] => {
    // `text` repeats the blocks, thinking included.
    const hasBlocks = objectsIn(message.content).length > 0;
    const text = textBlocks(hasBlocks ? message.content : message.text).join("\n\n");
    const speaker = message.sender === "human" ? "user" : "assistant";
    return text ? [{ speaker, text, time: timeIn(message.created_at) }] : [];
  });
  messages.forEach((said, at) => link(messages[at - 1], said, true));
  return {
    format: "claude.ai",
    id: textIn(record.uuid),
    title: textIn(record.name),
    updatedAt: timeIn(record.updated_at) ?? timeIn(record.created_at),
    messages,
    last: messages.at(-1),
  };
}

const toStep = ({ speaker, text, time }: Said): Step =>
  speaker === "user" ? { kind: "request", text } : { kind: "reply", text, time };

function sessionOf({ id, last }: ExportedChat): Session {
  const branch = new Set<Said>();
  for (let said = last; said && !branch.has(said); said = said.previous) branch.add(said);
  const model = [...branch].find((said) => said.model)?.model;
  const dialogue = [...branch].reverse().map(toStep).reduce(advance, NEW_DIALOGUE);
  return { dialogue, sessionId: id, model, subagent: false };
}

function exportFormat(agent: ChatService, recognises: (record: Json) => boolean): NamedFormat {
  return {
    agent,
    isExport: true,
    recognises,
    steps: (record) => readExportedChat(record)?.messages.map(toStep) ?? [],
    reader() {
      let session: Session = { dialogue: NEW_DIALOGUE, subagent: false };
      let newest = 0;
      return {
        take(record) {
          const chat = readExportedChat(record);
          const time = chat?.updatedAt ?? chat?.last?.time ?? 0;
          if (chat?.last && time >= newest) [session, newest] = [sessionOf(chat), time];
        },
        finish: () => session,
      };
    },
  };
}

export const EXPORT_FORMATS = [
  exportFormat("chatgpt", (record) => isObject(record.mapping)),
  exportFormat("claude.ai", (record) => Array.isArray(record.chat_messages)),
];
