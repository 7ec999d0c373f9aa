import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { recordSchemas } from "../../src/entry/schema.js";
import { key } from "../../src/log/keys.js";
import { openLog } from "../../src/log/log.js";
import { collect } from "../support/collect.js";
import { PROJECT } from "../support/environment.mjs";
import { scratchRepo } from "../support/scratch.js";
import { LOG_REF } from "../support/stored.js";

// The first release wrote both files. They stand for what users have stored: never write them again.
const BUNDLE = join(PROJECT, "fixtures/format-1.bundle");
const listed = readFileSync(join(PROJECT, "fixtures/format-1.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

async function expectWhole(repo) {
  expect(await repo.lines("log")).toMatchObject(listed);
  expect((await repo.run("log")).stderr).toBe("");
  const response = async (title) =>
    (await repo.run("show", "--response", listed.find((entry) => entry.title === title).id)).bytes;
  expect(await response("Token refresh race fixed")).toEqual(
    Buffer.from("R\xe9ponse\r\nwith bytes that are not UTF-8\0", "latin1"),
  );
  expect(String(await response("Typo mended"))).toBe("A corrected response\n");
  expect(await repo.ok("resume", "release-hardening")).toContain("Ship on Friday?");
  await repo.ok("render", "conversations");
  await repo.ok("conversation", "validate");
  expect(repo.read(".scratch/stress/CONVERSATION.md")).toContain("Published by an agent");
  expect(await repo.ok("savepoint", "read", "lock")).toContain("context:Locks were global before");
}

test("a format 1 log opens whole where it is, with every kind of record", async () => {
  const repo = await scratchRepo({ init: ["--object-format=sha1"] });
  await repo.git("fetch", "--quiet", BUNDLE, `${LOG_REF}:${LOG_REF}`);
  await expectWhole(repo);
  const records = await collect(
    (await openLog(await repo.open())).records.find({ keys: [key.local] }),
  );
  expect(records).toHaveLength(20);
  expect(new Set(records.map(({ record }) => record.kind))).toEqual(
    new Set(Object.keys(recordSchemas)),
  );
});

test("a format 1 bundle imports whole", async () => {
  const repo = await scratchRepo();
  await repo.ok("import", BUNDLE);
  await expectWhole(repo);
});
