import { execFileSync, spawnSync } from "node:child_process";

export const hasSqlite3 = spawnSync("sqlite3", ["-version"]).status === 0;

/** Arguments that keep the user's own `.sqliterc` out. */
export const sqliteArguments = (path: string) => ["-init", "/dev/null", "-batch", "-bail", path];

export function sqlite3(path: string, script: string) {
  const options = { input: script, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
  return execFileSync("sqlite3", sqliteArguments(path), options);
}

export const literal = (value: unknown): string =>
  typeof value === "number" || value === null
    ? String(value)
    : `'${(typeof value === "string" ? value : JSON.stringify(value)).replaceAll("'", "''")}'`;

export const insert = (table: string, row: Record<string, unknown>) =>
  `INSERT INTO ${table} (${Object.keys(row)}) VALUES (${Object.values(row).map(literal)});\n`;
