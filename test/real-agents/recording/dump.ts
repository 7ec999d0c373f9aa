import initSqlJs from "sql.js";

/** The tables that hold sessions and to-dos. The others are large, or about accounts. */
const TABLES = ["session", "message", "part", "todo", "todos"];

const literal = (value: unknown) =>
  typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : String(value ?? "NULL");

/** The database as SQL, with each JSON value in it passed through `edit`. */
export async function dumpDatabase(bytes: Buffer, edit: (value: unknown) => unknown) {
  const database = new (await initSqlJs()).Database(bytes);
  const rows = (query: string, ...values: string[]): unknown[][] =>
    database.exec(query, values)[0]?.values ?? [];
  const edited = (value: unknown) =>
    typeof value === "string" && /^[{[]/.test(value)
      ? JSON.stringify(edit(JSON.parse(value)))
      : value;
  const present = rows("SELECT name FROM sqlite_master").flat();
  const statements = TABLES.filter((table) => present.includes(table)).flatMap((table) => [
    ...rows("SELECT sql FROM sqlite_master WHERE tbl_name = ? AND sql NOT NULL", table).flat(),
    ...rows(`SELECT * FROM ${table} ORDER BY rowid`).map(
      (row) => `INSERT INTO ${table} VALUES (${row.map(edited).map(literal).join(", ")})`,
    ),
  ]);
  database.close();
  return statements.map((statement) => `${statement};\n`).join("");
}
