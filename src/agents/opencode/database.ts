import type { Repository } from "../../git/repository.js";
import type { SessionDatabase } from "../dialogue/format.js";
import { isInside } from "../folders.js";
import type { Database, Row } from "../sqlite/database.js";
import { headerOf, messageOf, partRows, textOf, todosOf } from "./rows.js";
import { skim } from "./skim.js";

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
  let last: Row | undefined;
  for (const row of database.where("message", "session_id", id)) last = row;
  let time = Math.max(timeOf(session), last ? timeOf(last) : 0);
  for (const part of last ? partRows(database, last) : []) time = Math.max(time, timeOf(part));
  return time;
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
  const { messages } = options;
  const skimmed =
    messages && rows.length > messages.whole && skim(database, rows, options, messages);
  const { picked = rows, partial = false, lacksSteps = false } = skimmed || {};
  if (session) take(headerOf(session));
  for (const row of picked) take(messageOf(database, row, options));
  // The call that set them may have been passed over.
  if (skimmed) take(todosOf(database, id));
  return { abridged: !!skimmed, partial, lacksSteps };
};

export const database: SessionDatabase = {
  recognises: (each) => ["session", "message", "part"].every((table) => each.has(table)),
  sessions,
  writtenAt,
  read,
};
