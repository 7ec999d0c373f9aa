import fc from "fast-check";
import { expect, test } from "vitest";
import { countRows, findRows, findRowsSince } from "../../src/log/index/lookup.js";
import { Pages } from "../../src/log/index/pages.js";
import { hashKey, newestFirst } from "../../src/log/index/row.js";
import { absorbSmall } from "../../src/log/index/segment.js";
import { inMemory } from "../../src/log/index/store.js";
import { TableBuilder } from "../../src/log/index/table.js";
import { rowsHolding, TextBuilder } from "../../src/log/index/text.js";
import { SegmentWriter } from "../../src/log/index/writer.js";
import { chunksOf } from "../../src/support/lists.js";
import { seeded } from "../support/random.mjs";

const rowNumber = (sequence, more = {}) => ({
  ...{ time: sequence, created: 7, sequence, size: 9, ref: "x", commit: "ab" },
  ...more,
});
const sequences = (rows) => Array.from(rows, (row) => row.sequence);

/** Adds the batches in turn, merging as the stored index does up to a fullness. */
function segmentsOf(builder, batches, add, maxFullness = 1) {
  const segments = [];
  for (const batch of batches) {
    for (const item of batch) add(item);
    absorbSmall(builder, segments, maxFullness);
    segments.push(inMemory(builder.build()));
  }
  return segments;
}

function tablesOf(batches, maxFullness?) {
  const builder = new TableBuilder();
  const add = (row) => builder.add(row, ["every", ...row.keys].map(hashKey));
  return segmentsOf(builder, batches, add, maxFullness);
}

function expectLookup(tables, rows, all, anyOf, since) {
  const has = (row) => (key) => row.keys.includes(key);
  const wanted = rows
    .filter((row) => all.every(has(row)) && (anyOf?.some(has(row)) ?? true))
    .sort(newestFirst);
  const filter = { keys: ["every", ...all], anyOf };
  expect(sequences(findRows(tables, filter))).toEqual(sequences(wanted));
  expect(sequences(findRowsSince(tables, filter, since))).toEqual(
    sequences(wanted.filter(({ time }) => time >= since)).reverse(),
  );
}

test("lookups agree with a plain filter and sort, from either end, merged or not", () => {
  const keys = fc.subarray(["a", "b", "c", "d"]);
  const drawn = fc.array(fc.record({ time: fc.nat(5), ref: fc.constantFrom("x", "y"), keys }), {
    size: "medium",
  });
  const anyOf = fc.option(keys, { nil: undefined });
  fc.assert(
    fc.property(drawn, keys, anyOf, fc.nat(6), fc.nat(1), (list, all, any, since, merges) => {
      const rows = list.map((row, at) => rowNumber(at, row));
      expectLookup(tablesOf(chunksOf(rows, 7), merges), rows, all, any, since);
    }),
    { seed: 3, numRuns: 300 },
  );
});

test("lookups cross pages and fences", () => {
  const random = seeded(5);
  const rows = Array.from({ length: 5000 }, (_, at) => {
    const keys = [2, 3, 50, 900].filter((odds) => random.below(odds) === 0).map(String);
    return rowNumber(at, { time: at + random.below(900), keys: [...keys, `id:${at}`] });
  });
  const tables = tablesOf(chunksOf(rows, 700));
  expect(tables.map(({ shape }) => shape.rows)).toEqual([2800, 1400, 700, 100]);
  expectLookup(tables, rows, ["2", "3"], undefined, 2000);
  expectLookup(tables, rows, ["2"], ["50", "900"], 0);
  expectLookup(tables, rows, ["900", "3"], undefined, 4500);
  expect(countRows(tables, "50")).toBe(rows.filter(({ keys }) => keys.includes("50")).length);
  const found = rows.flatMap((_, at) => [...findRows(tables, { keys: [`id:${at}`] })]);
  expect(found).toEqual(rows.map(({ sequence, time }) => rowNumber(sequence, { time })));
});

test("a full table is closed, and the next row starts another", () => {
  const none = { tables: [], entryTexts: [], amendmentTexts: [] };
  const writer = new SegmentWriter(undefined, none, false);
  for (let at = 0; at < 2 ** 17 + 2; at++) writer.addKeys(rowNumber(at), at % 2 ** 16 ? [] : ["a"]);
  const { tables } = writer.finish();
  expect(tables.map(({ shape }) => shape.rows)).toEqual([2 ** 17, 2]);
  expect(sequences(findRows(tables, { keys: ["a"] }))).toEqual([2 ** 17, 2 ** 16, 0]);
  expect(sequences(findRowsSince(tables, { keys: ["a"] }, 1))).toEqual([2 ** 16, 2 ** 17]);
});

test("the small tables that hooks leave are merged by the next other writer", () => {
  const rows = Array.from({ length: 1000 }, (_, at) => rowNumber(at, { keys: [] }));
  const tables = tablesOf(chunksOf(rows, 100), 0);
  const builder = new TableBuilder();
  builder.add(rowNumber(1000), []);
  absorbSmall(builder, tables, 1);
  expect([tables.length, builder.build().shape.rows]).toEqual([0, 1001]);
});

const random = seeded(2);
const word = () =>
  Array.from({ length: 2 + random.below(7) }, () =>
    random.pick([..."abcdefghiklmnoprstué語"]),
  ).join("");
const TEXTS = Array.from(
  { length: 1500 },
  (_, at) =>
    Array.from({ length: at % 400 === 0 ? 12_000 : random.below(200) }, word).join(" ") + "\u0001",
);

function textSegments() {
  const builder = new TextBuilder();
  const add = ([at, text]) => builder.add(rowNumber(at), text);
  return segmentsOf(builder, chunksOf(TEXTS.entries(), 360), add);
}

test("any part of any word finds the rows that hold it, and no others", () => {
  const segments = textSegments();
  expect(segments.map(({ shape }) => shape.lineBytes > 0)).toEqual([true, true, false]);
  const part = () => {
    const letters = [...random.pick(TEXTS)];
    const start = random.below(letters.length);
    return letters.slice(start, start + 2 + random.below(6)).join("");
  };
  for (let round = 0; round < 60; round++) {
    const groups = [[part()], [part(), part().slice(0, 2)]].slice(random.below(2));
    const wanted = [...TEXTS.entries()].filter(([, text]) =>
      groups.some((words) => words.every((each) => text.includes(each))),
    );
    const found = Array.from(rowsHolding(segments, groups), ([row, text]) => [row.sequence, text]);
    expect(found.sort(([a], [b]) => a - b)).toEqual(wanted);
  }
});

test("a word that has been found enough is given up, and a rarer one is not", () => {
  const segments = textSegments();
  const rare = TEXTS[701].split(" ").find(({ length }) => length === 8);
  const found = Array.from(rowsHolding(segments, [["\u0001"], [rare]], 5), ([row]) => row);
  const newest = [...TEXTS.keys()].slice(-segments.at(-1).shape.rows);
  expect(sequences(found).sort((a, b) => a - b)).toEqual([701, ...newest]);
});

test("a rare word is found without reading most of the text", () => {
  const [{ shape, pages }] = textSegments();
  let read = 0;
  const watched = new Pages(
    pages.size,
    (start, end) => ((read += end - start), pages.read(start, end)),
  );
  const rare = TEXTS[701].split(" ").find(({ length }) => length === 8);
  const found = [...rowsHolding([{ shape, pages: watched }], [[rare]])];
  expect(found.map(([row]) => row.sequence)).toEqual([701]);
  expect(read).toBeLessThan(shape.textBytes / 10);
});
