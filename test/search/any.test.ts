import { beforeAll, expect, test } from "vitest";
import { amend, save, search } from "../../src/index.js";
import { collect } from "../support/collect.js";
import { entryNumber, plant } from "../support/records.js";
import { scratchRepo } from "../support/scratch.js";
import { LOG_REF } from "../support/stored.js";

let scratch;
let repo;

const titles = async (query, options = {}, where = repo) =>
  (await collect(search(where, query.split(" "), { any: true, ...options }))).map(
    ({ title }) => title,
  );

beforeAll(async () => {
  scratch = await scratchRepo();
  repo = await scratch.open();
  await save(repo, { title: "Chose Postgres for the queue" });
  await save(repo, { title: "Tidied the logs", findings: ["認証トークンを更新", "We try again"] });
  await save(repo, { title: "Retry limit", decisions: ["Retry five times"] });
  await save(repo, { title: "Lower", decisions: ["Three retries"] }, { supersede: ["five"] });
  await save(repo, { title: "Retrying the retries", kind: "savepoint" });
  await amend(repo, (await save(repo, { title: "Walrus" })).id, { title: "Narwhal" });
  await scratch.git("switch", "--quiet", "-c", "experiment");
  await save(await scratch.open(), { title: "Elsewhere", decisions: ["Never retry"] });
  await scratch.git("switch", "--quiet", "main");
  repo = await scratch.open();
});

test.each([
  ["queues", ["Chose Postgres for the queue"]],
  ["why did we choose postgres?", ["Chose Postgres for the queue"]],
  ["postgers", ["Chose Postgres for the queue"]],
  ["logging queue postgres", ["Chose Postgres for the queue", "Tidied the logs"]],
  ["tries", ["Tidied the logs"]],
  ["トークンの期限", ["Tidied the logs"]],
  ["narwhals", ["Narwhal"]],
  ["walrus", []],
  ["?!", []],
])("%j finds %j", async (query, expected) => {
  expect(await titles(query)).toEqual(expected);
});

test("what is in force here comes first, and what is retired last", async () => {
  expect(await titles("retried")).toEqual([
    "Lower",
    "Retrying the retries",
    "Elsewhere",
    "Retry limit",
  ]);
  expect(await titles("retried", { kind: "savepoint" })).toEqual(["Retrying the retries"]);
  expect(await titles("retried", { limit: 1 })).toEqual(["Lower"]);
});

test("a rare word is found behind more than a batch of newer, common ones", async () => {
  const long = await (await scratchRepo()).open();
  const entries = Array.from({ length: 1100 }, (_, at) => ({
    ...entryNumber(at),
    title: at === 0 ? "Walruses" : "Common work",
  }));
  await plant(long, LOG_REF, entries);
  expect(await titles("common walrus", { limit: 1 }, long)).toEqual(["Walruses"]);
});

test("a plain search that fails exits 1, with the nearest on standard error", async () => {
  expect(await scratch.run("search", "--json", "queues")).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(/the nearest[^]*Chose Postgres for the queue/),
  });
  expect(await scratch.ok("search", "--any", "queues", "--color")).toContain(
    "\u001b[1;31mqueue\u001b",
  );
});
