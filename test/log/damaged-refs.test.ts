import * as fs from "node:fs";
import { expect, test } from "vitest";
import { listCheckpoints, purgeCheckpoints, save } from "../../src/index.js";
import { problems } from "../hooks/support.js";
import { collect } from "../support/collect.js";
import { scratchFolder, type Scratch } from "../support/scratch.js";
import { LOG_REF, NOTES_REF } from "../support/stored.js";

const withFiles = test.skipIf(process.env.GIT_DEFAULT_REF_FORMAT === "reftable");

async function savedRepo(folder = "project", saved = ["One", "Two"]) {
  const parent = scratchFolder();
  await parent.git("init", "--quiet", folder);
  const scratch = parent.at(folder);
  await scratch.commit("Start");
  for (const title of saved) await save(await scratch.open(), { title });
  return scratch;
}

async function titles(scratch: Scratch) {
  return (await collect(listCheckpoints(await scratch.open()))).map(({ title }) => title).reverse();
}

withFiles("git's own lock is left alone, whatever the repository is called", async () => {
  const scratch = await savedRepo("refs/checkpoints/work", []);
  const { id } = await save(await scratch.open(), { title: "Only" });
  await scratch.git("pack-refs", "--all");
  fs.utimesSync(scratch.write(".git/packed-refs.lock", ""), 1000, 1000);
  await expect(purgeCheckpoints(await scratch.open(), { id })).rejects.toThrow("packed-refs.lock");
  expect(scratch.exists(".git/packed-refs.lock")).toBe(true);
});

withFiles("a failure that is no lost race is reported, and saves nothing", async () => {
  const scratch = await savedRepo("outdated notes");
  fs.rmSync(scratch.path(".git/logs", LOG_REF));
  scratch.write(`.git/logs/${LOG_REF}/in-the-way`, "");
  await expect(save(await scratch.open(), { title: "Three" })).rejects.toThrow("update-ref failed");
  expect(await titles(scratch)).toEqual(["One", "Two"]);
});

withFiles("an entry is saved once when git moves the log and then fails on the notes", async () => {
  const scratch = await savedRepo();
  fs.rmSync(scratch.path(".git/logs", NOTES_REF));
  scratch.write(`.git/logs/${NOTES_REF}/in-the-way`, "");
  await save(await scratch.open(), { title: "Three" });
  expect(await scratch.git("log", "--format=%s", LOG_REF)).toBe("Three\nTwo\nOne");
  expect(scratch.warnings).toEqual([expect.stringContaining(`cannot update '${NOTES_REF}'`)]);
});

test.each(["missing", "empty"])("a save goes on when the notes' commit is %s", async (damage) => {
  const scratch = await savedRepo();
  const tip = await scratch.git("rev-parse", NOTES_REF);
  const file = scratch.path(".git/objects", tip.slice(0, 2), tip.slice(2));
  fs.rmSync(file);
  if (damage === "empty") fs.writeFileSync(file, "");
  await save(await scratch.open(), { title: "Three" });
  expect(scratch.warnings).toEqual([expect.stringContaining("missing or damaged")]);
  expect(await problems(scratch, true)).toEqual([]);
  expect(await titles(scratch)).toEqual(["One", "Two", "Three"]);
  expect(await scratch.git("notes", "--ref=checkpoints", "show")).toContain("Three");
});

test.each([LOG_REF, `${LOG_REF}^{tree}`, `${LOG_REF}:entry.json`])(
  "doctor mends the log when the object %s is empty",
  async (name) => {
    const scratch = await savedRepo();
    const oid = await scratch.git("rev-parse", name);
    const file = scratch.path(".git/objects", oid.slice(0, 2), oid.slice(2));
    fs.rmSync(file);
    fs.writeFileSync(file, "");
    await save(await scratch.open(), { title: "Three" });
    expect(await problems(scratch, true)).toEqual([]);
    expect(await titles(scratch)).toEqual(["One", "Three"]);
    await scratch.git("fsck", "--strict");
  },
);

test.each([LOG_REF, NOTES_REF, `${NOTES_REF}^{tree}`, `${NOTES_REF}:HEAD`])(
  "doctor mends an empty %s, and only names an empty object of the user's",
  async (name) => {
    const scratch = await savedRepo();
    const head = await scratch.git("rev-parse", "HEAD");
    scratch.write("work.txt", "staged\n");
    await scratch.git("add", "work.txt");
    const oids = await scratch.git("rev-parse", name.replace("HEAD", head), ":work.txt");
    const files = oids.split("\n").map((oid) => `.git/objects/${oid.slice(0, 2)}/${oid.slice(2)}`);
    for (const file of files) {
      fs.rmSync(scratch.path(file));
      scratch.write(file, "");
    }
    const { status, stdout } = await scratch.run("doctor", "--fix");
    expect(stdout).toContain(`${oids.slice(-38)} is empty`);
    expect(status, stdout).toBe(0);
    expect(scratch.read(files[1] as string)).toBe("");
    fs.rmSync(scratch.path(files[1] as string));
    await scratch.git("hash-object", "-w", "work.txt");
    await scratch.git("fsck", "--strict");
  },
);

test("doctor mends the log and the notes together while the user's history is damaged", async () => {
  const scratch = await savedRepo();
  await scratch.git("commit", "--quiet", "--allow-empty", "-m", "Later");
  const oids = await scratch.git("rev-parse", "HEAD~", LOG_REF, NOTES_REF);
  const files = oids.split("\n").map((oid) => `.git/objects/${oid.slice(0, 2)}/${oid.slice(2)}`);
  for (const file of files) {
    fs.rmSync(scratch.path(file));
    scratch.write(file, "");
  }
  expect(await scratch.ok("doctor", "--fix")).toContain(`${files[0]?.slice(-38)} is empty`);
  expect(scratch.read(files[0] as string)).toBe("");
  expect(await titles(scratch)).toEqual(["One"]);
});

const LOSSES: [string, string, string[]][] = [
  ["empty", "", []],
  ["full of zero bytes", "\0".repeat(41), []],
  ["empty, with no reflog", "", [`logs/${LOG_REF}`]],
  ["empty, with no last tip", "", ["checkpoint/last-tip"]],
];

withFiles.each(LOSSES)("a save mends a log whose file is %s", async (_, content, lost) => {
  const scratch = await savedRepo("project", ["One"]);
  // The packed value is out of date, and must not come back.
  await scratch.git("pack-refs", "--all");
  await save(await scratch.open(), { title: "Two" });
  scratch.write(`.git/${LOG_REF}`, content);
  for (const path of lost) fs.rmSync(scratch.path(".git", path));
  await save(await scratch.open(), { title: "Three" });
  expect(scratch.warnings).toEqual([expect.stringContaining("has been repaired")]);
  expect(await titles(scratch)).toEqual(["One", "Two", "Three"]);
  expect(await problems(scratch)).toEqual([]);
});

withFiles.each([LOG_REF, NOTES_REF, "refs/checkpoints/remotes/origin/abc"])(
  "doctor finds and mends an empty %s",
  async (ref) => {
    const scratch = await savedRepo();
    scratch.write(`.git/${ref}`, "");
    expect((await problems(scratch)).join()).toContain(`the file of ${ref} is empty`);
    expect(await problems(scratch, true)).toEqual([]);
    expect(await titles(scratch)).toEqual(["One", "Two"]);
    await scratch.git("fsck", "--strict");
  },
);

withFiles("doctor brings back what an empty log's reflog lost too", async () => {
  const scratch = await savedRepo();
  const reflog = `.git/logs/${LOG_REF}`;
  scratch.write(reflog, `${scratch.read(reflog).split("\n")[0]}\n`);
  scratch.write(`.git/${LOG_REF}`, "");
  expect(await problems(scratch, true)).toEqual([]);
  expect(await titles(scratch)).toEqual(["One", "Two"]);
});
