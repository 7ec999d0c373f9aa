import { existsSync, statSync } from "node:fs";
import type { Repository } from "../../git/repository.js";
import { UserError } from "../../support/errors.js";
import type { DatabaseOptions, Gaps, Session, SessionDatabase } from "../dialogue/format.js";
import { orElse, readRange } from "../folders.js";
import { readDatabase, type Database } from "../sqlite/database.js";
import { isSqlite } from "../sqlite/pages.js";
import { loadFormats, type NamedFormat } from "./formats.js";

// A session in an agent's database is named `<file>#<session id>`.

interface Place {
  file: string;
  sessionId?: string;
}

export interface DatabaseReading extends Gaps {
  format: NamedFormat;
  session: Session;
  writtenAt: number;
  abridged: boolean;
}

/** Undefined when the path does not lead to a database. A pipe must not be read to find out. */
export function placeOf(path: string): Place | undefined {
  const [, file = path, sessionId] = existsSync(path) ? [] : (/^(.+)#([\w-]+)$/s.exec(path) ?? []);
  const isDatabase = orElse(
    false,
    () => statSync(file).isFile() && isSqlite(readRange(file, 0, 16)),
  );
  return isDatabase ? { file, sessionId } : undefined;
}

export async function sessionTime(path: string): Promise<number> {
  const { file, sessionId } = placeOf(path) ?? {};
  if (!file || !sessionId) return 0;
  return inDatabase(file, (database, store) => store.writtenAt(database, sessionId)).catch(() => 0);
}

/** With no id in the path, it reads the newest session of `repo`. */
export function readFromDatabase(
  { file, sessionId }: Place,
  repo: Repository | undefined,
  options: DatabaseOptions,
): Promise<DatabaseReading> {
  return inDatabase(file, (database, store, format) => {
    const id = sessionId ?? (repo && store.sessions(database, repo)[0]?.id);
    const writtenAt = id === undefined ? 0 : store.writtenAt(database, id);
    if (id === undefined || writtenAt === 0) {
      const wanted = id === undefined ? "of this work tree" : `'${id}'`;
      throw new UserError(`'${file}' holds no session ${wanted}`, {
        hint: "name one of its sessions as <file>#<session id>",
      });
    }
    const reader = format.reader();
    const gaps = store.read(database, id, (record) => reader.take(record), options);
    return { format, session: reader.finish(), writtenAt, ...gaps };
  });
}

async function inDatabase<T>(
  file: string,
  read: (database: Database, store: SessionDatabase, format: NamedFormat) => T,
): Promise<T> {
  const formats = await loadFormats();
  return readDatabase(file, (database) => {
    const format = formats.find((each) => each.database?.recognises(database));
    if (format?.database) return read(database, format.database, format);
    throw new UserError(`'${file}' is a database, but not one of an agent's sessions`, {
      hint: "name the session's own file, or keep any text with --response-file",
    });
  });
}
