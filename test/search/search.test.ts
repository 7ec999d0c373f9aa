import { beforeAll, expect, test } from "vitest";
import { amend, save, search } from "../../src/index.js";
import { collect } from "../support/collect.js";
import { scratchRepo } from "../support/scratch.js";

let scratch;
let repo;

beforeAll(async () => {
  scratch = await scratchRepo();
  repo = await scratch.open();
  await save(repo, { title: "Token race", findings: ["the connection\n  pool leaks"] });
  await save(repo, { title: "Café Straße", lessons: ["認証トークンを更新", "토큰 갱신"] });
  await save(repo, {
    title: "Pool party",
    kind: "savepoint",
    context: ["a connection to the race"],
  });
  const response = Buffer.from(
    `\ufeff${"filler words ".repeat(900)}tokenising the Résumé race`,
    "utf16le",
  );
  await save(repo, { title: "Long answer" }, { response });
  const { id } = await save(repo, { title: "Misspelt", findings: ["walrus"] });
  await amend(repo, id, { title: "Narwhal" });
});

test.each([
  [
    ["race", "TOKEN"],
    ["Token race", "Long answer"],
  ],
  [["race"], ["Token race", "Pool party", "Long answer"]],
  [
    ["connection", "pool"],
    ["Pool party", "Token race"],
  ],
  [["connection pool"], ["Token race"]],
  [['"connection pool" token'], ["Token race"]],
  [["cafe", "STRASSE"], ["Café Straße"]],
  [["cafe\u0301"], ["Café Straße"]],
  [["トークン"], ["Café Straße"]],
  [["갱신"], ["Café Straße"]],
  [["the resume"], ["Long answer"]],
  [["narwhal", "walrus"], ["Narwhal"]],
  [["misspelt"], []],
  [["snapshot"], []],
  [["r.ce"], []],
])("%j finds %j", async (words, titles) => {
  expect((await collect(search(repo, words))).map(({ title }) => title)).toEqual(titles);
});

test("takes the filters of log", async () => {
  expect(await scratch.lines("search", "race", "--kind", "savepoint")).toMatchObject([
    { title: "Pool party" },
  ]);
  expect(await scratch.lines("search", "race", "-n", "2")).toHaveLength(2);
});

test("highlights the words as they were written", async () => {
  expect(await scratch.ok("search", "resume", "--color")).toMatch(
    /response: .*….* the \u001b\[1;31mRésumé\u001b\[m race\n$/,
  );
});

test("no match exits 1 with a hint", async () => {
  expect(await scratch.run("search", "nothing")).toMatchObject({
    status: 1,
    stdout: "",
    stderr:
      "error: no checkpoint matches 'nothing'; try fewer or shorter words, or fewer filters\n",
  });
});
