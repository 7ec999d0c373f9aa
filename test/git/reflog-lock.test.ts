import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { scratchRepo } from "../support/scratch.js";
import { LOG_REF } from "../support/stored.js";

test("a purge names the reflog's lock that a killed one left, and finishes once it is gone", async (context) => {
  const scratch = await scratchRepo();
  if (scratch.exists(".git/reftable")) context.skip();
  for (const title of ["A leak", "Kept"]) await scratch.ok("-m", title);
  const purge = ["forget", "--purge", "--yes", "--matching", scratch.write("../secret", "A leak")];
  const lock = scratch.write(`.git/logs/${LOG_REF}.lock`, "");
  const { status, stderr } = await scratch.run(...purge);
  expect(status).toBe(128);
  expect(stderr).toMatch(/log\.lock'.*remove that file if no git is running/);
  rmSync(lock);
  await scratch.run(...purge);
  const history = await scratch.git("log", "--all", "--reflog", "-p");
  expect([history.includes("A leak"), history.includes("Kept")]).toEqual([false, true]);
});
