import * as fs from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { LAUNCHER } from "../support/environment.mjs";
import { CHECKPOINT, interrupt, MANIFEST, STAGING, TOKEN } from "./interrupted.js";
import { fileOf, INDEX, LOCK, MARKER, NAME, project, SESSIONS, type Project } from "./support.js";

test("undoes another tool's publication, whatever older writes left", async () => {
  const work = await project();
  const old = interrupt(work);
  work.scratch.write(`${STAGING}/older/file`, "");
  expect(await work.recover()).toEqual({
    protocol: "publisher-v1",
    status: "recovered-retry-required",
    restored: ["CONVERSATIONS.md"],
    removed: [CHECKPOINT, "parser/CONVERSATION.md"],
    warnings: [expect.stringContaining("older")],
  });
  expect(work.files()).toEqual({ ...old, [`${STAGING}/older/file`]: "" });
  expect([SESSIONS, ".scratch/parser"].some((path) => work.scratch.exists(path))).toBe(false);
});

test("changes nothing when any part is unexpected", async () => {
  const work = await project();
  const { scratch, edit } = work;
  for (const tamper of [
    () => edit(MARKER, "{", '{"extra":1,'),
    () => edit(MARKER, "{", '{"transaction_version":1,'),
    () => edit(MARKER, ".staging", "../.."),
    () => edit(MANIFEST, "{", '{"extra":true,'),
    () => edit(MANIFEST, /parser\/CONVERSATION/g, "../README"),
    () => edit(MANIFEST, '"absent":[', '"absent":["site/CONVERSATION.md",'),
    () => edit(MANIFEST, '"absent":[', '"absent":["CONVERSATIONS.md",'),
    () => edit(MANIFEST, '"created_directories":[', '"created_directories":["..",'),
    () => edit(MANIFEST, '"created_directories":[', '"created_directories":["notes",'),
    () => edit(MANIFEST, /"new_checkpoint":".*?"/, '"new_checkpoint":""'),
    () => edit(`${STAGING}/${TOKEN}/previous/CONVERSATIONS.md`, "old", "other"),
    () => edit(fileOf("parser"), "smaller", "bigger"),
    () => {
      fs.renameSync(scratch.path(INDEX), scratch.path("../moved"));
      fs.symlinkSync(scratch.path("../moved"), scratch.path(INDEX));
    },
  ]) {
    interrupt(work);
    tamper();
    const before = work.files();
    expect((await work.recover()).status, String(tamper)).toBe("recovery-required");
    expect(work.files()).toEqual(before);
  }
});

const PRELOAD = fileURLToPath(new URL("fail-at.cjs", import.meta.url));

async function withFaults({ scratch }: Project, FAULTS: string, action: string, input?: string) {
  const command = ["-r", PRELOAD, LAUNCHER, "conversation", action, "."];
  const result = await scratch.exec(process.execPath, ...command, { input, env: { FAULTS } });
  return { exit: result.status, ...JSON.parse(result.stdout) };
}

test.each([
  ["sync", 1, "published-with-durability-warning", STAGING],
  ["staging", 0, "published-with-cleanup-warning", STAGING],
  ["unlock", 0, "published-with-cleanup-warning", LOCK],
  ["index,sync", 1, "rolled-back-with-cleanup-warning", STAGING],
  ["index,unlock", 1, "rolled-back-with-cleanup-warning", LOCK],
])("a publication whose %s fails exits %i with %s", async (faults, exit, status, left) => {
  const work = await project();
  const answer = await withFaults(work, faults, "publish", await work.request());
  const warnings = [expect.stringContaining(left.replace(".scratch/", ""))];
  expect(answer).toMatchObject({ exit, status, warnings });
  const published = status.startsWith("published");
  expect(answer.checkpoint).toBe(published ? `${SESSIONS}/${NAME}` : undefined);
  expect(Object.keys(work.files({ hidden: false }))).toHaveLength(published ? 3 : 0);
  expect(!!(await work.read())).toBe(published);
  expect(work.scratch.exists(left)).toBe(true);
  expect(await work.recover()).toMatchObject({ status: "no-recovery-needed", warnings: [] });
  expect(work.scratch.exists(left)).toBe(false);
});

test("a recovery that cannot clean up says so, with the old files back", async () => {
  const work = await project();
  for (const faults of ["sync", "staging", "unlock"]) {
    const old = interrupt(work);
    expect(await withFaults(work, faults, "recover")).toMatchObject({
      exit: 1,
      status: "recovered-with-cleanup-warning",
      restored: ["CONVERSATIONS.md"],
    });
    expect(work.files({ hidden: false })).toEqual(old);
  }
  const answer = await withFaults(work, "unlock", "recover");
  expect(answer).toMatchObject({ exit: 1, status: "cleanup-failed" });
});
