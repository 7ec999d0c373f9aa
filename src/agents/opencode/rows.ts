import { tryParseJson } from "../../support/json.js";
import type { DatabaseOptions } from "../dialogue/format.js";
import type { Json } from "../dialogue/types.js";
import { objectIn, textIn } from "../dialogue/values.js";
import type { Database, Row } from "../sqlite/database.js";

// Rows become records in the shape that `opencode export` prints.

const MAX_TEXT_BYTES = 4096;
/** A user's message comes to hold the diffs of its whole turn, after the fields that matter. */
const MAX_INFO_BYTES = 65_536;

export const textOf = (row: Row, column: string, limit = MAX_TEXT_BYTES): string =>
  textIn(row.value(column, limit)) ?? "";

export const partRows = (database: Database, message: Row): Iterable<Row> =>
  database.where("part", "message_id", textOf(message, "id"));

export function infoOf(message: Row): Json {
  const text = textOf(message, "data", MAX_INFO_BYTES);
  const time = { created: message.value("time_created", 0) };
  const info =
    message.size("data") <= MAX_INFO_BYTES
      ? objectIn(tryParseJson(text))
      : { role: /"role":"(\w+)"/.exec(text)?.[1], time };
  return { ...info, id: textOf(message, "id") };
}

export function messageOf(database: Database, message: Row, options: DatabaseOptions): Json {
  const parts = [];
  for (const row of partRows(database, message)) {
    if (row.size("data") > options.limit) options.onOversized?.();
    else parts.push(tryParseJson(textOf(row, "data", options.limit)));
  }
  return { info: infoOf(message), parts };
}

export function headerOf(session: Row): Json {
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

export function todosOf(database: Database, id: string): Json {
  const todos = [...database.where("todo", "session_id", id)]
    .sort((a, b) => Number(a.value("position", 0)) - Number(b.value("position", 0)))
    .map((row) => ({ content: textOf(row, "content"), status: textOf(row, "status") }));
  return { todos };
}
