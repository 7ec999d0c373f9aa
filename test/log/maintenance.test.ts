import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { save } from "../../src/index.js";
import { append } from "../../src/log/append.js";
import { entryNumber } from "../support/records.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";

/** A log two records short of its hundredth, in more packs than git's settings allow. */
async function almostDue(settings: Record<string, string>) {
  const scratch = await scratchRepo();
  for (const start of [0, 49]) {
    const records = Array.from({ length: 49 }, (_, at) => ({ record: entryNumber(start + at) }));
    await append(await scratch.open(), () => records);
  }
  const all = {
    "maintenance.auto": "true",
    "maintenance.strategy": "gc",
    "gc.auto": "6700",
    "gc.autoPackLimit": "1",
    ...settings,
  };
  for (const [name, value] of Object.entries(all)) await scratch.git("config", name, value);
  return scratch;
}

const packs = async (scratch: Scratch) =>
  Number(/^packs: (\d+)/m.exec(await scratch.git("count-objects", "-v"))?.[1]);

test("every hundredth record lets git pack, and the others do not ask", async () => {
  const scratch = await almostDue({});
  await save(await scratch.open());
  expect(await packs(scratch)).toBe(2);
  await save(await scratch.open());
  expect(await packs(scratch)).toBe(1);
  expect(await scratch.lines("log")).toHaveLength(100);
});

test.each([
  ["maintenance.auto is false", { "maintenance.auto": "false" }, false],
  ["gc.auto is 0", { "gc.auto": "0" }, false],
  ["a setting is garbled", { "maintenance.auto": "perhaps" }, false],
  ["a hook would have to wait", {}, true],
])("nothing is packed when %s", async (_, settings, inHook) => {
  const scratch = await almostDue(settings);
  for (let count = 0; count < 2; count++) await save(await scratch.open({ inHook }));
  expect(await packs(scratch)).toBe(2);
});

test("a hook's save returns while git's maintenance still runs", async () => {
  const scratch = await almostDue({ "gc.autoDetach": "true" });
  const hold =
    "#!/bin/sh\nfor n in $(seq 600); do [ -e ../go ] && break; sleep 0.1; done\ntouch ../ran\nexit 1\n";
  chmodSync(scratch.write(".git/hooks/pre-auto-gc", hold), 0o755);
  for (let count = 0; count < 2; count++) await save(await scratch.open({ inHook: true }));
  expect(scratch.exists("../ran")).toBe(false);
  scratch.write("../go", "");
  await expect.poll(() => scratch.exists("../ran"), { timeout: 25_000 }).toBe(true);
});
