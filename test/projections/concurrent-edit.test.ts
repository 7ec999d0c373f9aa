import * as fs from "node:fs";
import { basename, dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { ownerTag } from "../../src/support/owner.js";
import { fileOf, INDEX, MARKER, project as conversations } from "../conversations/support.js";
import { wipe } from "../resume/support.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";

const TYPED = "Typed meanwhile\n";
const PRELOAD = fileURLToPath(new URL("save-at.cjs", import.meta.url));

/** `staged` matches the name of the temporary file whose sync sets the editor off. */
const editing = (repo: Scratch, path: string, moment: "sync" | "rename", staged = "^$") => ({
  env: {
    NODE_OPTIONS: `--require ${JSON.stringify(PRELOAD)}`,
    EDIT_FILE: repo.path(path),
    EDIT_AT: moment,
    EDIT_STAGED: staged,
  },
});

it.each(["snapshot", "memory", "session", "quick-start"])(
  "render %s keeps a line that is saved while its file is being synced",
  async (name) => {
    const repo = await scratchRepo();
    await repo.checkpoint("Race fixed");
    repo.write("old.md", "Mine\n");
    for (const path of ["old.md", "new.md"]) {
      await repo.ok("render", name, "-o", path, editing(repo, path, "sync", `${path}.checkpoint-`));
      expect(repo.read(path)).toContain(TYPED);
      expect(repo.read(path)).toContain("Race fixed");
    }
    expect(fs.readdirSync(repo.dir).sort()).toEqual([".git", "README.md", "new.md", "old.md"]);
  },
);

it("removes the old copy that a killed render left, though it has nothing to add", async () => {
  const repo = await scratchRepo();
  await repo.checkpoint("Race fixed");
  await repo.ok("render", "memory");
  // No process has an id this high.
  const tag = ownerTag().replace(`-${process.pid}-`, "-99999999-");
  repo.write(`.MEMORY.md.checkpoint-tmp-${tag}-old`, "Mine\n");
  expect(await repo.ok("render", "memory")).toContain("Nothing new");
  expect(fs.readdirSync(repo.dir).sort()).toEqual([".git", "MEMORY.md", "README.md"]);
});

it("keeps and names a version that is saved in the instant of the rename", async () => {
  const repo = await scratchRepo();
  await repo.checkpoint("Race fixed");
  repo.write("MEMORY.md", "Mine\n");
  const { status, stderr } = await repo.run(
    "render",
    "memory",
    editing(repo, "MEMORY.md", "rename"),
  );
  const [kept = ""] = /MEMORY\.md\.edited-\w+/.exec(stderr) ?? [];
  expect([status, repo.read(kept)]).toEqual([128, `Mine\n${TYPED}`]);
});

it("undoes a render of conversations round a file that is saved meanwhile", async () => {
  const { scratch, say, render } = await conversations();
  await say({});
  await render();
  const before = [scratch.read(INDEX), scratch.read(fileOf("parser"))];
  await say({ decisions: ["Keep one module"], status: "closed" });
  const editor = editing(scratch, INDEX, "sync", "next$");
  const { stderr } = await scratch.run("render", "conversations", editor);
  expect(stderr).toContain("CONVERSATIONS.md' changed");
  expect([scratch.read(INDEX), scratch.read(fileOf("parser"))]).toEqual([
    before[0] + TYPED,
    before[1],
  ]);
  expect(scratch.exists(MARKER)).toBe(false);
  await render();
  expect(scratch.read(INDEX)).toContain(TYPED);
});

it("restore skips a file that is saved while its replacement is being synced", async () => {
  const repo = await scratchRepo();
  repo.write("README.md", "work\n");
  await repo.checkpoint("Work");
  await wipe(repo);
  const { status } = await repo.run("restore", editing(repo, "README.md", "sync", "\\.restore\\."));
  expect([status, repo.read("README.md")]).toEqual([1, `# Project\n${TYPED}`]);
});

it.each([
  [".git/hooks/post-commit", "#!/bin/sh\n", []],
  [".claude/settings.local.json", "{}\n", ["--agent", "claude"]],
])("init leaves %s alone when it is saved meanwhile", async (path, text, flags) => {
  const repo = await scratchRepo();
  fs.chmodSync(repo.write(path, text), 0o755);
  const editor = editing(repo, path, "sync", `${basename(dirname(path))}..${basename(path)}`);
  const { stderr } = await repo.run("init", ...flags, editor);
  expect(repo.read(path)).toBe(text + TYPED);
  expect(stderr).toContain("changed while");
});
