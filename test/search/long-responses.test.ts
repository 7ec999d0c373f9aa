import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { amend, save, search } from "../../src/index.js";
import { PASSAGE_BYTES } from "../../src/log/search/passages.js";
import { decodeText, partDecoder } from "../../src/support/text.js";
import { collect } from "../support/collect.js";
import { scratchRepo } from "../support/scratch.js";

const padding = (bytes: number) => "pad ".repeat(bytes / 4);
const numbered = Array.from({ length: 3000 }, (_, at) => `ticket${at}x`).join(" ");
const LONG = [
  padding(PASSAGE_BYTES - 12),
  "Connection\n  pool exhausted ",
  padding(PASSAGE_BYTES * 4),
  `${numbered} ticket ticketing Crème 認証トークン `,
  padding(400),
].join("");

let repo;

const hits = (words: string[], options = {}) => collect(search(repo, words, options));
const titles = async (words: string[], options = {}) =>
  (await hits(words, options)).map(({ title }) => title);

beforeAll(async () => {
  repo = await (await scratchRepo()).open();
  await save(repo, { title: "Long", response: LONG });
  const { id } = await save(repo, { title: "Replaced", response: `${LONG} walrus` });
  await amend(repo, id, { response: `${padding(PASSAGE_BYTES * 5)} narwhal` });
  await save(repo, { title: "Short", response: "A ticketless pool" });
});

test("a phrase is found across two passages, and quoted with what is around it", async () => {
  const [hit, ...others] = await hits(["connection pool"]);
  expect(others).toEqual([]);
  expect(hit.match.snippet).toMatch(/^….{39} Connection pool exhausted .{89}…$/);
});

test.each([
  [["long", "exhausted", "creme"], ["Long"]],
  [["トークン"], ["Long"]],
  [["ticket2999x"], ["Long"]],
  [["ticket"], ["Long", "Short"]],
  [["exhausted creme"], []],
  [["narwhal"], ["Replaced"]],
  [["walrus"], []],
])("%j finds %j", async (words, expected) => {
  expect(await titles(words)).toEqual(expected);
});

test("--any finds a word that follows thousands with the same start", async () => {
  expect(await titles(["ticket2999x"], { any: true })).toEqual(["Long"]);
  expect(await titles(["narwhals"], { any: true })).toEqual(["Replaced"]);
});

test("a response too large to write in process comes back byte for byte", async () => {
  const scratch = await scratchRepo();
  const response = `${padding(9 * 2 ** 20)}end`;
  await save(await scratch.open(), { title: "Huge", response });
  const id = await scratch.git("rev-parse", "refs/checkpoints/log:response.md");
  await scratch.commit("The same", { "same.md": response });
  expect(await scratch.git("rev-parse", "HEAD:same.md")).toBe(id);
});

test("text reads the same in parts as whole, wherever it is cut", () => {
  const text = fc.string({ unit: "binary", minLength: 2 });
  const bytes = fc.oneof(
    text.map((each) => Buffer.from(each)),
    text.map((each) => Buffer.from(`\ufeff${each}`, "utf16le")),
    fc.uint8Array({ minLength: 4 }).map((each) => Buffer.from(each)),
  );
  const check = (whole: Buffer, step: number) => {
    const decode = partDecoder();
    let parts = decode(whole.subarray(0, 3), false);
    for (let at = 3; at < whole.length; at += step)
      parts += decode(whole.subarray(at, at + step), false);
    expect(parts + decode(Buffer.alloc(0), true)).toBe(decodeText(whole));
  };
  fc.assert(fc.property(bytes, fc.integer({ min: 1, max: 5 }), check), { seed: 1, numRuns: 1000 });
});
