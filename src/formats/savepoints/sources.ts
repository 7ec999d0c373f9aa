import * as fs from "node:fs";
import { basename, join } from "node:path";
import { peek, readChunks } from "../../agents/transcripts/bytes.js";
import { chatKindOf, chatMessages } from "../../agents/transcripts/chats.js";
import { cannot, UserError } from "../../support/errors.js";
import { defined } from "../../support/json.js";
import type { Reporter } from "../../support/reporter.js";
import { MENTION, parseSavepoints } from "./parse.js";
import { instantOf, type Savepoint } from "./savepoint.js";
import { surroundingsInChat, type Surroundings } from "./surroundings.js";
import { tagsInText } from "./text-source.js";

export interface SavepointSource {
  path: string;
  /** `markdown` for any plain text, an agent's name, `chatgpt` or `claude.ai`. */
  format: string;
  line?: number;
  /** The conversation's, in an export. */
  title?: string;
  /** Whether it is chat history, which stays private when it is imported. */
  chat: boolean;
}

export interface FoundSavepoint extends Surroundings {
  savepoint: Savepoint;
  /** The tag as it was written. */
  text: string;
  /** The tag's timestamp. Without one, its message's, the date in its file's name, or the file's. */
  time: Date;
  source: SavepointSource;
}

export interface SourceOptions {
  reporter?: Reporter;
}

const SEARCHED = /\.(?:md|markdown|mdx|txt|jsonl?|ndjson)(?:\.gz|\.zst)?$/i;
const UNSEARCHED_FOLDERS = new Set([".git", "node_modules", "tool-results"]);
const CHAT_NAME = /chat(?!bot)|claude|gemini|conversation|transcript|export/i;
const DATED_NAME = /^(\d{4}-\d\d-\d\d)__/;

/** The tags in a file, or in the text files below a folder. Files of any size are streamed. */
export async function* savepointsIn(
  path: string,
  { reporter }: SourceOptions = {},
): AsyncGenerator<FoundSavepoint> {
  if (path === "-" || !statOf(path).isDirectory()) {
    yield* savepointsInFile(path, reporter);
    return;
  }
  for (const file of filesBelow(path, reporter)) {
    try {
      yield* savepointsInFile(file, reporter);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      reporter?.warn(error.message, error.hint);
    }
  }
}

async function* savepointsInFile(
  path: string,
  reporter?: Reporter,
): AsyncGenerator<FoundSavepoint> {
  const stat = path === "-" ? fs.fstatSync(0) : statOf(path);
  const [head, chunks] = await peek(readChunks(path));
  const nameDate = instantOf(DATED_NAME.exec(basename(path))?.[1]);
  const found = (tag: Omit<FoundSavepoint, "time">, said?: number): FoundSavepoint => {
    const { savepoint, text, source, before, after } = tag;
    const own = instantOf(savepoint.timestamp);
    if (!own && savepoint.timestamp !== undefined) {
      reporter?.warn(
        `cannot tell the date '${savepoint.timestamp}' in ${describeSource(source)}, so it is dated by its ${said ? "message" : "file"}`,
        "write it as 2026-06-09T22:47:00Z",
      );
    }
    const time = own ?? new Date(said ?? nameDate ?? stat.mtime);
    // A copy, since a slice would keep the whole of a large text in memory.
    return structuredClone({ savepoint, text, time, source: defined(source), before, after });
  };
  const kind = await chatKindOf(head);
  if (kind === undefined) {
    const isNamedChat = !nameDate && CHAT_NAME.test(basename(path));
    for await (const tag of tagsInText(chunks)) {
      const chat = isNamedChat || tag.hasSpeakers;
      yield found({ ...tag, source: { path, format: "markdown", line: tag.line, chat } });
    }
    return;
  }
  for await (const message of chatMessages(chunks, { path, kind, holding: MENTION, reporter })) {
    const { format, line, title } = message;
    for (const tag of parseSavepoints(message.text)) {
      const source = { path, format, line, title, chat: true };
      const around = surroundingsInChat(message, tag.start, tag.end);
      yield found({ ...tag, ...around, source }, message.time);
    }
  }
}

/** `notes.md:12`, or `conversations.json (chatgpt: Cache design)` */
export function describeSource({ path, line, format, title }: SavepointSource): string {
  const origin = format === "markdown" ? "" : ` (${format}${title ? `: ${title}` : ""})`;
  return `${path}${line === undefined ? "" : `:${line}`}${origin}`;
}

/** Links to folders are not followed, so there can be no loop. */
function* filesBelow(folder: string, reporter?: Reporter): Generator<string> {
  let items: fs.Dirent[] = [];
  try {
    items = fs.readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    const { message, hint } = cannot(`read '${folder}'`, error);
    reporter?.warn(message, hint);
  }
  for (const item of items.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, item.name);
    if (item.isDirectory()) {
      if (!UNSEARCHED_FOLDERS.has(item.name)) yield* filesBelow(path, reporter);
    } else if (SEARCHED.test(item.name) && fs.existsSync(path) && statOf(path).isFile()) yield path;
  }
}

function statOf(path: string): fs.Stats {
  try {
    return fs.statSync(path);
  } catch (error) {
    throw cannot(`read '${path}'`, error);
  }
}
