import { expect } from "vitest";
import type { Scratch } from "../support/scratch.js";

export async function expectCleanFsck(repo: Scratch) {
  const { status, stdout, stderr } = await repo.exec("git", "fsck", "--strict", "--no-dangling");
  expect({
    status,
    problems: (stdout + stderr).match(/^(error|fatal|missing|broken).*/gm),
  }).toEqual({ status: 0, problems: null });
}

/** Every acknowledged title is listed exactly once, and reading raises no warning. */
export async function expectKept(repo: Scratch, acknowledged: string[]) {
  const { stdout, stderr } = await repo.run("log", "--json");
  const listed = stdout.split("\n").flatMap((line) => (line ? [JSON.parse(line).title] : []));
  expect(listed.filter((title) => acknowledged.includes(title)).sort()).toEqual(
    acknowledged.toSorted(),
  );
  expect(stderr).toBe("");
}
