import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, symlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { readDatabase } from "../../src/agents/sqlite/database.js";
import { UserError } from "../../src/index.js";
import { scratchFolder } from "../support/scratch.js";
import { hasSqlite3, insert, sqlite3, sqliteArguments } from "./sqlite3.js";

const COLUMNS = ["id", "owner", "data", "n"];
const SCHEMA = `CREATE TABLE \`t\` (
  \`id\` text PRIMARY KEY, -- a comment, with (brackets
  "owner" text, data text DEFAULT 'a, b', [n] real CHECK (n <> max(1.25, 0)),
  CONSTRAINT c FOREIGN KEY (owner) REFERENCES t (id)
);
CREATE INDEX by_owner ON t (owner, id);`;

const fill = (count: number, bytes: number, from = 1) =>
  `WITH RECURSIVE s(i) AS (SELECT ${from} UNION ALL SELECT i + 1 FROM s WHERE i < ${from + count - 1})
   INSERT INTO t SELECT 'id' || i, 'o' || (i % 7), printf('%.*c', i * 37 % ${bytes} + 1, 'x') || i, i FROM s;`;

function ours(path: string, where?: [string, string]) {
  return readDatabase(path, (database) =>
    Array.from(where ? database.where("t", ...where) : database.rows("t"), (row) =>
      Object.fromEntries(COLUMNS.map((column) => [column, row.value(column)])),
    ),
  );
}

const theirs = (path: string, rest = "ORDER BY rowid") =>
  JSON.parse(sqlite3(path, `.mode json\nSELECT ${COLUMNS} FROM t ${rest};`) || "[]");

/** A sqlite3 that keeps the database open, as a running agent does. */
function owner(path: string) {
  const child = spawn("sqlite3", sqliteArguments(path), { stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const kill = () => (child.kill("SIGKILL"), exited);
  onTestFinished(async () => void (await kill()));
  async function run(script: string) {
    child.stdin.write(`${script}\nSELECT 'ready';\n`);
    for (let output = ""; !output.includes("ready");) output += await once(child.stdout, "data");
  }
  return { run, kill };
}

describe.skipIf(!hasSqlite3)("against sqlite3", () => {
  test("any rows read the same, whole and through each index, at any page size", () => {
    const long = fc
      .tuple(fc.constantFrom("é", "x", "🙂"), fc.nat(3000))
      .map(([a, n]) => a.repeat(n));
    const key = fc.oneof(fc.constantFrom("", "a", "ab", "b", "k".repeat(700)), long);
    const n = fc.oneof(fc.constantFrom(0, 1, null, -0.5, 2 ** 47, -(2 ** 48)), fc.integer());
    const rows = fc.array(fc.record({ owner: fc.option(key), data: fc.option(long), n }), {
      minLength: 30,
      maxLength: 150,
    });
    const sizes = fc.constantFrom(512, 1024, 4096, 65_536);
    const property = fc.property(rows, sizes, fc.constantFrom(0, 24), (given, size, reserved) => {
      const path = scratchFolder().path("a.db");
      const inserts = given.map((row, at) => insert("t", { id: `id${at}`, ...row })).join("");
      sqlite3(
        path,
        `.filectrl reserve_bytes ${reserved}\nPRAGMA page_size = ${size}; PRAGMA auto_vacuum = FULL;
         BEGIN; ${SCHEMA} ${inserts} DELETE FROM t WHERE rowid % 5 = 0; COMMIT; VACUUM;`,
      );
      const all = theirs(path);
      expect(ours(path)).toEqual(all);
      const byId = all.toSorted((a, b) => (a.id < b.id ? -1 : 1));
      for (const column of ["owner", "id", "data"]) {
        for (const text of ["absent", ...all.slice(0, 12).flatMap((row) => row[column] ?? [])]) {
          expect(ours(path, [column, text])).toEqual(
            (column === "data" ? all : byId).filter((row) => row[column] === text),
          );
        }
      }
    });
    fc.assert(property, { seed: 8, numRuns: 12 });
  });

  test("a deep tree, and a column that was added later", () => {
    const path = scratchFolder().path("a.db");
    const later = "ALTER TABLE t ADD COLUMN late integer; UPDATE t SET late = 7 WHERE id = 'id2';";
    sqlite3(path, `PRAGMA page_size = 512; ${SCHEMA} ${fill(8000, 40)} ${later}`);
    expect(ours(path, ["owner", "o3"])).toEqual(theirs(path, "WHERE owner = 'o3' ORDER BY id"));
    const late = readDatabase(path, (database) =>
      ["id1", "id2"].map((id) => [...database.where("t", "id", id)][0].value("late")),
    );
    expect(late).toEqual([null, 7]);
  });

  test("what a live or killed process committed to its log is read, and nothing is touched", async () => {
    const folder = scratchFolder();
    const path = folder.path("a.db");
    const { run, kill } = owner(path);
    await run(
      `PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0; ${SCHEMA} ${fill(300, 9000)}`,
    );
    expect(ours(path)).toHaveLength(300);
    // The log starts again over its old frames, and then takes pages that are never committed.
    await run("PRAGMA wal_checkpoint(RESTART); DELETE FROM t WHERE n > 100;");
    const committed = theirs(path);
    await run(`PRAGMA cache_size = 2; BEGIN EXCLUSIVE; ${fill(50, 9000, 1000)}`);
    expect(ours(path)).toEqual(committed);
    await kill();
    const before = folder.fingerprints();
    expect(ours(path)).toEqual(committed);
    expect(folder.fingerprints()).toEqual(before);
    symlinkSync(path, folder.path("link.db"));
    expect(ours(folder.path("link.db"))).toEqual(committed);
  });

  test("a log that is cut or altered anywhere reads as sqlite3 recovers it", async () => {
    const folder = scratchFolder();
    const { run, kill } = owner(folder.path("a.db"));
    const commits = [0, 1, 2, 3, 4].map((at) => fill(6, 3000, at * 10 + 1)).join("\n");
    await run(`PRAGMA page_size = 512; ${SCHEMA} PRAGMA journal_mode = WAL; ${commits}`);
    await kill();
    const log = folder.bytes("a.db-wal");
    const counts = new Set();
    const property = fc.property(fc.nat(log.length - 1), fc.boolean(), (at, cuts) => {
      const copy = scratchFolder();
      const path = copy.write("a.db", folder.bytes("a.db"));
      copy.write(
        "a.db-wal",
        cuts ? log.subarray(0, at) : Buffer.from(log).fill(log[at] ^ 1, at, at + 1),
      );
      const read = ours(path);
      expect(read).toEqual(theirs(path));
      counts.add(read.length);
    });
    fc.assert(property, { seed: 8, numRuns: 30 });
    expect(counts.size).toBeGreaterThan(3);
  });

  test("a read that a checkpoint overtakes is done again", () => {
    const path = scratchFolder().path("a.db");
    sqlite3(path, `PRAGMA journal_mode = WAL; ${SCHEMA} ${fill(500, 500)}`);
    let attempts = 0;
    const count = readDatabase(path, (database) => {
      const rows = database.rows("t");
      rows.next();
      if (++attempts === 1) sqlite3(path, "DELETE FROM t WHERE n > 10; VACUUM;");
      return 1 + [...rows].length;
    });
    expect([attempts, count]).toEqual([2, 10]);
  });

  test("reads beside a busy writer see whole commits", async () => {
    const path = scratchFolder().path("a.db");
    const { run } = owner(path);
    await run(
      `PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; ${SCHEMA} ${fill(60, 2000)} UPDATE t SET n = 0;`,
    );
    const seen = new Set();
    for (let round = 0; round < 20; round++) {
      const writing = run("UPDATE t SET n = n + 1;\n".repeat(20));
      await sleep(1);
      const counts = new Set(ours(path).map(({ n }) => n));
      expect(counts.size).toBe(1);
      seen.add([...counts][0]);
      await writing;
    }
    expect(seen.size).toBeGreaterThan(5);
  });

  test("any damage gives rows or one clear error", () => {
    const folder = scratchFolder();
    sqlite3(folder.path("a.db"), `PRAGMA page_size = 512; ${SCHEMA} ${fill(60, 1500)}`);
    const clean = readFileSync(folder.path("a.db"));
    // Most of a page is text, so half of the changes go to its header and cell pointers.
    const offset = fc.oneof(fc.nat(511), fc.nat(20));
    const changes = fc.array(fc.tuple(fc.nat(clean.length / 512 - 1), offset, fc.nat(255)), {
      minLength: 1,
      maxLength: 12,
    });
    const outcomes = new Set();
    const property = fc.property(changes, fc.option(fc.nat(clean.length)), (edits, cut) => {
      const bytes = Buffer.from(clean);
      for (const [page, at, byte] of edits) bytes[page * 512 + at] = byte;
      const path = folder.write(
        "b.db",
        cut !== null && cut % 8 === 0 ? bytes.subarray(0, cut) : bytes,
      );
      try {
        for (const where of [undefined, ["owner", "o1"], ["id", "id9"]]) ours(path, where);
        outcomes.add("read");
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
        expect(error.message).toMatch(/is damaged$|not a SQLite database$|not UTF-8$/);
        outcomes.add("refused");
      }
    });
    fc.assert(property, { seed: 8, numRuns: Number(process.env.FUZZ_RUNS ?? 600) });
    expect(outcomes.size).toBe(2);
  });

  test("a page that points to itself, and UTF-16, are refused", () => {
    const folder = scratchFolder();
    sqlite3(folder.path("a.db"), `PRAGMA page_size = 512; ${SCHEMA} ${fill(60, 40)}`);
    const bytes = folder.bytes("a.db");
    bytes.writeUInt32BE(2, 512 + 8);
    expect(() => ours(folder.write("a.db", bytes))).toThrow("is damaged");
    sqlite3(folder.path("wide.db"), `PRAGMA encoding = 'UTF-16le'; ${SCHEMA}`);
    expect(() => ours(folder.path("wide.db"))).toThrow("not UTF-8");
  });
});
