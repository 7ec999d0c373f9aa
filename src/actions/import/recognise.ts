import { inputSchema } from "../../entry/schema.js";
import { isObject, tryParseJson } from "../../support/json.js";
import { decodeText } from "../../support/text.js";
import { isChatFile } from "../../agents/transcripts/chats.js";
import { isBundle, planBundle } from "./bundle.js";
import { planJsonl } from "./jsonl.js";
import { NoteFile } from "../../formats/notes/note-file.js";
import { planNotes } from "../../formats/notes/plan-notes.js";
import type { Job, Plan, Source } from "./plan.js";
import { planSavepoints } from "./savepoints.js";
import { readRange } from "./source.js";

export type SourceKind = "bundle" | "jsonl" | "chat" | "text" | "binary";

/** Tells a file's kind from its start, and from its name where that leaves a doubt. */
export async function kindOf(source: Source): Promise<SourceKind> {
  if (isBundle(source)) return "bundle";
  if (/\.(?:gz|zst)$/i.test(source.name)) return "chat";
  const head = decodeText(readRange(source, 0, 2 ** 16)).trimStart();
  const first = tryParseJson(head.split("\n", 1).join(""));
  const names = isObject(first) ? Object.keys(first) : [];
  const isEntry = names.length > 0 && names.every((name) => name in inputSchema.entries);
  if (isEntry || head.startsWith('{"format":')) return "jsonl";
  if (await isChatFile(source.path)) return "chat";
  if (/^(?:\[\s*)?\{\s*["}]/.test(head) || /\.(?:jsonl?|ndjson)$/i.test(source.name))
    return "jsonl";
  return head.slice(0, 1000).split("\0").length > 4 ? "binary" : "text";
}

/** Undefined when the file is in none of the formats. */
export async function planFile(
  job: Job,
  source: Source,
  kind: SourceKind,
): Promise<Plan | undefined> {
  if (kind === "bundle") return planBundle(job, source);
  if (kind === "jsonl") return planJsonl(job, source);
  if (kind === "chat")
    return { ...(await planSavepoints(job, source, { personal: true })), format: "chat" };
  if (kind === "binary") return undefined;
  const file = NoteFile.read(source);
  const notes = await planNotes(job, source, file);
  const tags = await planSavepoints(job, source, { file, personal: notes?.format === "snapshot" });
  if (!notes) return tags.candidates.length + tags.passedOver.length > 0 ? tags : undefined;
  return {
    ...notes,
    candidates: [...notes.candidates, ...tags.candidates],
    passedOver: [...notes.passedOver, ...tags.passedOver],
  };
}
