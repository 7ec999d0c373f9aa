import type { Repository } from "../../git/repository.js";
import { tryParseJson } from "../../support/json.js";
import type { DatabaseOptions, SessionDatabase } from "../dialogue/format.js";
import { saysCarryOn } from "../dialogue/requests.js";
import type { Json } from "../dialogue/types.js";
import { objectIn, textIn } from "../dialogue/values.js";
import { isInside } from "../folders.js";
import type { Database, Row } from "../sqlite/database.js";
import { requestIn } from "./steps.js";

// The rows are given to the reader in the shape that `opencode export` prints.

const MAX_TEXT_BYTES = 4096;
/** A user's message comes to hold the diffs of its whole turn, after the fields that matter. */
const MAX_INFO_BYTES = 65_536;

const textOf = (row: Row, column: string): string =>
  textIn(row.value(column, MAX_TEXT_BYTES)) ?? "";
const timeOf = (row: Row): number => Number(row.value("time_updated", 0)) || 0;

function sessionRow(database: Database, id: string): Row | undefined {
  const [row] = database.where("session", "id", id);
  return row;
}

function sessions(
  database: Database,
  repo: Repository,
  also?: string,
): { id: string; time: number }[] {
  const verdicts = new Map<string, boolean>();
  const found = [];
  for (const row of database.rows("session")) {
    if (textOf(row, "parent_id") !== "") continue;
    const [id, folder] = [textOf(row, "id"), textOf(row, "directory")];
    if (!verdicts.has(folder)) verdicts.set(folder, isInside(repo, folder));
    if (verdicts.get(folder) || id === also) found.push({ id, time: timeOf(row) });
  }
  return found.sort((a, b) => b.time - a.time);
}

/** The session's own row is not touched while a reply or a command is under way. */
function writtenAt(database: Database, id: string): number {
  const session = sessionRow(database, id);
  if (!session) return 0;
  const last = [...database.where("message", "session_id", id)].at(-1);
  let time = Math.max(timeOf(session), last ? timeOf(last) : 0);
  for (const part of last ? partRows(database, last) : []) time = Math.max(time, timeOf(part));
  return time;
}

const partRows = (database: Database, message: Row): Iterable<Row> =>
  database.where("part", "message_id", textOf(message, "id"));

function infoOf(message: Row): Json {
  const text = textIn(message.value("data", MAX_INFO_BYTES)) ?? "";
  const info =
    message.size("data") <= MAX_INFO_BYTES
      ? objectIn(tryParseJson(text))
      : {
          role: /"role":"(\w+)"/.exec(text)?.[1],
          time: { created: message.value("time_created") },
        };
  return { ...info, id: textOf(message, "id") };
}

function messageOf(database: Database, message: Row, options: DatabaseOptions): Json {
  const parts = [];
  for (const row of partRows(database, message)) {
    if (row.size("data") > options.limit) options.onOversized?.();
    else parts.push(tryParseJson(textIn(row.value("data")) ?? ""));
  }
  return { info: infoOf(message), parts };
}

function headerOf(session: Row): Json {
  const count = (name: string): unknown => session.value(`tokens_${name}`, 0);
  const [input, output, reasoning] = ["input", "output", "reasoning"].map(count);
  const cache = { read: count("cache_read"), write: count("cache_write") };
  return {
    info: {
      id: textOf(session, "id"),
      directory: textOf(session, "directory"),
      parentID: textOf(session, "parent_id"),
      tokens: { input, output, reasoning, cache },
    },
  };
}

/** `/undo` only marks where the messages that it took back begin. They stay until the next request. */
function messageRows(database: Database, session: Row): Row[] {
  const rows = [...database.where("message", "session_id", textOf(session, "id"))];
  const undone = /"messageID":"([^"]+)"/.exec(textOf(session, "revert"))?.[1];
  const end = undone ? rows.findLastIndex((row) => textOf(row, "id") === undone) : -1;
  return end < 0 ? rows : rows.slice(0, end);
}

const read: SessionDatabase["read"] = (database, id, take, options) => {
  const session = sessionRow(database, id);
  const rows = session ? messageRows(database, session) : [];
  const { whole = Infinity, skimmed = 0 } = options.messages ?? {};
  const tail = rows.length - whole;
  const abridged = tail > 0;
  let [requestAt, skippedAt, previous] = [-1, -1, undefined as Row | undefined];
  if (session) take(headerOf(session));
  for (const [at, row] of rows.entries()) {
    // Before the tail, only requests, what they answered and compactions are read.
    const isSeen = at < tail && (at < skimmed / 10 || at >= tail - skimmed);
    const info = isSeen ? infoOf(row) : {};
    if (at >= tail || info.role === "user" || info.summary === true) {
      if (previous && (at >= tail || info.role === "user")) {
        take(messageOf(database, previous, options));
      }
      const message = messageOf(database, row, options);
      const request = abridged ? requestIn(message) : undefined;
      if (request !== undefined && !saysCarryOn(request)) requestAt = at;
      take(message);
      previous = undefined;
    } else [skippedAt, previous] = [at, isSeen ? row : undefined];
  }
  if (abridged) take({ todos: todosOf(database, id) });
  const partial = abridged && requestAt < tail - skimmed && tail - skimmed > skimmed / 10;
  return { abridged, partial, lacksSteps: skippedAt > requestAt };
};

function todosOf(database: Database, id: string): Json[] {
  return [...database.where("todo", "session_id", id)]
    .sort((a, b) => Number(a.value("position", 0)) - Number(b.value("position", 0)))
    .map((row) => ({ content: textOf(row, "content"), status: textOf(row, "status") }));
}

export const database: SessionDatabase = {
  recognises: (each) => ["session", "message", "part"].every((table) => each.has(table)),
  sessions,
  writtenAt,
  read,
};
