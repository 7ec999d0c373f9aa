import * as fs from "node:fs";
import { cannot, errorCode, UserError } from "../../support/errors.js";
import type { Cell, Value } from "./cell.js";
import { damaged, Pages } from "./pages.js";
import { allRows, rowIdsOf, rowWithId } from "./trees.js";

// SQLite's own builds need native code, or in WebAssembly load the whole file or lock it. This
// reads what the agents use: ordinary tables, whole or by a text in an indexed column.

const MAX_ATTEMPTS = 4;
const MAX_SQL_BYTES = 2 ** 16;

const TOKENS = /--.*|\/\*[^]*?(?:\*\/|$)|"[^"]*"|`[^`]*`|'[^']*'|\[[^\]]*\]|[(),]|[^\s(),]+/g;
const CONSTRAINT = /^(?:constraint|primary|foreign|unique|check)$/;

/** A row is read only when one of its values is asked for, and holds on to nothing. */
export class Row {
  constructor(
    private readonly columns: readonly string[],
    private readonly load: () => Cell,
  ) {}

  /** Null for a column that the table lacks. A text or a blob is cut at `limit` bytes. */
  value(column: string, limit?: number): Value {
    return this.load().valueOf(this.columns.indexOf(column), limit);
  }

  size(column: string): number {
    return this.load().lengthOf(this.columns.indexOf(column));
  }
}

interface Table {
  root: number;
  columns: string[];
  /** The columns of each index, by its root page. */
  indexes: Map<number, string[]>;
}

export class Database {
  private readonly tables = new Map<string, Table>();

  constructor(private readonly pages: Pages) {
    const keyed = new Map<string, string>();
    for (const cell of allRows(pages, 1)) {
      const [type, name, owner] = [0, 1, 2].map((field) => String(cell.valueOf(field, 1024)));
      const root = Number(cell.valueOf(3, 0));
      if (!owner || !root) continue;
      const sql = String(cell.valueOf(4, MAX_SQL_BYTES)).toLowerCase();
      const items = itemsOf(sql);
      if (type === "table") {
        const defined = items.filter(([word = ""]) => !CONSTRAINT.test(word));
        this.tables.set(owner, { root, columns: defined.map(nameIn), indexes: new Map() });
        const [first = []] = defined;
        const isKey = /^\S+ text primary key(?: not null)?$/.test(first.join(" "));
        if (isKey) keyed.set(`sqlite_autoindex_${owner}_1`, nameIn(first));
      } else if (!/\b(?:where|collate|desc)\b/.test(sql)) {
        const key = keyed.get(name ?? "");
        this.tables.get(owner)?.indexes.set(root, key ? [key] : items.map(nameIn));
      }
    }
  }

  has(table: string): boolean {
    return this.tables.has(table);
  }

  /** In the order of their row ids. A table that is not there has none. */
  *rows(name: string): Generator<Row> {
    const table = this.tables.get(name);
    if (!table) return;
    for (const cell of allRows(this.pages, table.root)) yield new Row(table.columns, () => cell);
  }

  /** In the order of the widest index that starts with the column, or else of their row ids. */
  *where(name: string, column: string, text: string): Generator<Row> {
    const table = this.tables.get(name);
    const [index] = [...(table?.indexes ?? [])]
      .filter(([, columns]) => columns[0] === column)
      .sort(([, a], [, b]) => b.length - a.length);
    if (table && index) {
      // The values of one row are usually asked for together.
      let last: { id: number; cell: Cell } | undefined;
      const load = (id: number): Cell =>
        (last = last?.id === id ? last : { id, cell: rowWithId(this.pages, table.root, id) }).cell;
      for (const id of rowIdsOf(this.pages, index[0], Buffer.from(text))) {
        yield new Row(table.columns, () => load(id));
      }
    } else for (const row of this.rows(name)) if (row.value(column) === text) yield row;
  }
}

/** The words of each item in a statement's first parentheses. */
function itemsOf(sql: string): string[][] {
  const items: string[][] = [];
  let depth = 0;
  for (const [token] of sql.matchAll(TOKENS)) {
    if (token === ")" && --depth === 0) break;
    if (token === "(" ? ++depth === 1 : token === "," && depth === 1) items.push([]);
    else if (depth === 1 && !/^(?:--|\/\*)/.test(token)) items.at(-1)?.push(token);
  }
  return items;
}

const nameIn = ([word = ""]: string[]): string => word.replace(/^["`'[]|["`'\]]$/g, "");

/** Runs `read` on the last commit, and again if the database's owner overwrote pages meanwhile. */
export function readDatabase<T>(path: string, read: (database: Database) => T): T {
  for (let attempt = 1; ; attempt++) {
    const files: number[] = [];
    let pages: Pages | undefined;
    try {
      const file = fs.openSync(path, "r");
      files.push(file);
      files.push(...openLog(path));
      pages = new Pages(file, files[1]);
      const result = read(new Database(pages));
      // A long read of a busy database may never be left alone. It passed every check of structure.
      if (pages.isCurrent() || attempt === MAX_ATTEMPTS) return result;
    } catch (error) {
      if (pages?.isCurrent() === false && attempt < MAX_ATTEMPTS) continue;
      if (!(error instanceof RangeError)) throw cannot(`read '${path}'`, error);
      throw new UserError(`cannot read '${path}': ${damaged().message}`, {
        hint: "check it with sqlite3's 'PRAGMA integrity_check'",
      });
    } finally {
      for (const file of files) fs.closeSync(file);
    }
  }
}

/** SQLite keeps the log beside the file that a link leads to, and deletes it on closing. */
function openLog(path: string): number[] {
  try {
    return [fs.openSync(`${fs.realpathSync.native(path)}-wal`, "r")];
  } catch (error) {
    if (errorCode(error) === "ENOENT") return [];
    throw error;
  }
}
