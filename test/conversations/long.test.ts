import { readdirSync, rmSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";
import { keepBeforeRequest } from "../../src/actions/rewind/request.js";
import { readConversation } from "../../src/index.js";
import { openLog } from "../../src/log/log.js";
import { LOG_REF } from "../../src/log/refs.js";
import { entriesOf } from "../../src/threads/conversations/read.js";
import { scratchTeam, type Member } from "../sharing/team.js";
import { letFilesAge } from "../support/clock.js";
import { entryNumber, plant } from "../support/records.js";
import { fileOf, SESSIONS } from "./support.js";

const INDEX = ".git/checkpoint/index";

const entries = Array.from({ length: 80 }, (_, at) =>
  entryNumber(at, { decisions: [`Rule ${at}.`], conversations: [{ id: "auth" }] }),
);
const idOf = (at: number) => entries[at]?.id ?? "";

const cacheFiles = (repo: Member) =>
  readdirSync(repo.path(INDEX))
    .filter((name) => name.startsWith("records-"))
    .map((name) => `${INDEX}/${name}`);
const cached = (repo: Member) =>
  cacheFiles(repo)
    .map((file) => repo.read(file))
    .join("");

async function decisions(repo: Member) {
  const conversation = await readConversation(await repo.open(), "auth");
  return conversation?.decisions.map(({ text }) => text);
}

async function longConversation(root = ".scratch") {
  const { join } = await scratchTeam();
  const repo = await join("dev");
  await repo.git("config", "checkpoint.conversationRoot", root);
  await plant(await repo.open(), LOG_REF, entries);
  await repo.ok("render", "conversations");
  expect(cached(repo)).toContain("Rule 7.");
  return { repo, join };
}

test("a long conversation follows saves, corrections and forgetting, whatever is cached", async () => {
  const { repo } = await longConversation();
  await repo.amend(idOf(3), { decisions: ["Rule three"] });
  await repo.amend(idOf(4), { private: true });
  await repo.forget(idOf(5));
  await repo.checkpoint(
    "Later",
    "--conversation",
    "auth",
    "--supersede",
    "Rule 6.",
    "--decision",
    "Rule six",
  );
  await repo.ok("render", "conversations");

  const text = repo.read(fileOf("auth"));
  expect(text).toMatch(/Rule three[^]*Rule six/);
  expect(text).not.toMatch(/Rule [3-6]\.|Entry [45]\n/);
  // The amended entry has two files, and the private and the forgotten have none.
  expect(readdirSync(repo.path(SESSIONS))).toHaveLength(80);
  const found = await decisions(repo);
  rmSync(repo.path(INDEX), { recursive: true });
  expect(await decisions(repo)).toEqual(found);
  expect(await repo.ok("render", "conversations")).toContain("Nothing new");
});

test.each([".scratch", "."])(
  "a save lists the checkpoints' files in %s as one line",
  async (root) => {
    const { repo } = await longConversation(root);
    const folder = posix.join(root, "_conversations/sessions/");
    const typed = folder + readdirSync(repo.path(folder)).sort().at(-1);
    repo.write(typed, "My own words\n");
    repo.write("zebra.ts", "Saved\n");
    await repo.git("config", "checkpoint.captureWorktree", "false");
    const { git } = await repo.json("save", "-m", "Later");

    expect(git.changes.filter(({ path }) => path.startsWith(folder))).toEqual([
      { status: "??", path: typed },
      { status: "??", path: folder, files: 79 },
    ]);
    expect(git.changes).toHaveLength(5);
    expect(git.counts.untracked).toBe(83);
    expect(await repo.ok("resume")).toContain(
      "Nothing: the branch, HEAD and files are as they were",
    );
    rmSync(repo.path(typed));
    repo.write("zebra.ts", "Afterwards\n");
    repo.write("new.ts", "New\n");
    const { drift } = await repo.json("resume");
    expect(drift.files).toMatchObject([
      { path: typed, state: "lost" },
      { path: "zebra.ts", state: "changed" },
    ]);
    expect(drift.newlyDirty).toEqual(["new.ts"]);
    await repo.checkpoint("Again");
    expect(await repo.ok("render", "snapshot", "--stdout")).toContain("83 uncommitted changes");
  },
);

test("a rewind spares the files behind that line, wherever the root is now", async () => {
  const { repo } = await longConversation();
  const names = readdirSync(repo.path(SESSIONS)).sort();
  const [typed, typedLater] = names.slice(-2).map((name) => `${SESSIONS}/${name}`);
  repo.write(typed, "My own words\n");
  await letFilesAge();
  const { id } = await repo.json("save", "-m", "Later");
  await repo.git("config", "checkpoint.conversationRoot", "notes");
  for (const path of [typed, "new.ts"]) repo.write(path, "Afterwards\n");

  await repo.ok("rewind", id);
  expect(repo.read(typed)).toBe("My own words\n");
  expect(repo.exists("new.ts")).toBe(false);
  expect(readdirSync(repo.path(SESSIONS))).toHaveLength(80);
  repo.write(typedLater, "Afterwards\n");
  await repo.run("rewind", id);
  expect(repo.read(typedLater)).toBe("Afterwards\n");
});

test("a request with nothing new since such a save adds no checkpoint", async () => {
  const { repo } = await longConversation();
  repo.write("work.ts", "Saved\n");
  await repo.checkpoint("Later");
  const tip = await repo.git("rev-parse", LOG_REF);
  await keepBeforeRequest(await repo.open());
  expect(await repo.git("rev-parse", LOG_REF)).toBe(tip);
});

test("a damaged cache is replaced, and never believed", async () => {
  const { repo } = await longConversation();
  const [file = ""] = cacheFiles(repo);
  const [sound, expected] = [repo.read(file), await decisions(repo)];
  for (const damaged of [sound.replace("Rule 7.", "Rule X."), sound.slice(0, 5000), ""]) {
    repo.write(file, damaged);
    expect(await decisions(repo)).toEqual(expected);
    expect(repo.read(file)).toBe(sound);
  }
});

test("a purge takes its text out of the cache, here and at a teammate's next pull", async () => {
  const { repo, join } = await longConversation();
  await repo.push();
  const teammate = await join("b");
  await teammate.pull();
  expect(await decisions(teammate)).toContain("Rule 7.");
  expect(cached(teammate)).toContain("Rule 7.");

  await repo.purge({ id: idOf(7) });
  expect(cached(repo)).not.toContain("Rule 7.");
  await repo.push();
  await teammate.pull();
  expect(cached(teammate)).not.toContain("Rule 7.");
  expect(await decisions(teammate)).toHaveLength(79);
});

test("a reader that began before a purge does not cache what it purged", async () => {
  const { repo } = await longConversation();
  const early = await openLog(await repo.open());
  await repo.purge({ id: idOf(7) });
  expect(await entriesOf(early, ["auth"])).toHaveLength(80);
  expect(cached(repo)).not.toContain("Rule 7.");
});
