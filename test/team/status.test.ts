import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { purgeCheckpoints, save, status } from "../../src/index.js";
import { LOG_REF } from "../../src/log/refs.js";
import { widthOf } from "../../src/support/width.js";
import { writeSession } from "../resume/sessions.js";
import { scratchTeam } from "../sharing/team.js";
import { entryNumber, plant } from "../support/records.js";
import { scratchFolder, scratchRepo, type Scratch } from "../support/scratch.js";
import { daysAgo, rowsOf, work } from "./support.js";

const states = async (repo: Scratch, all = false) =>
  (await rowsOf(repo, { all })).map((row) => `${row.conversation ?? row.branch} ${row.state}`);

test("each person's work has a row, with lost, interrupted and blocked work first", async () => {
  const team = await scratchTeam();
  const [ann, ben] = [await team.join("ann"), await team.join("ben")];
  await ben.git("switch", "-qc", "billing");
  await ben.save("Begun", { questions: ["Which currency?", "Refunds too?"], next: ["Sign it"] });
  await save(
    await ben.open(),
    { title: "Signed", status: "Blocked on sandbox keys", agent: { name: "codex" } },
    { resolve: ["currency"] },
  );
  await ben.save("Secret", { private: true });
  await ben.push();
  await ann.git("worktree", "add", "-qb", "cache", "../cache");
  const linked = ann.at("../cache");
  linked.write("cache.ts", "half written\n");
  const lost = await linked.checkpoint("Cache half written");
  rmSync(linked.path("cache.ts"));
  await ann.git("switch", "-qc", "docs");
  await ann.save("Docs drafted", { next: ["Proofread"] });
  await ann.git("switch", "-q", "main");
  writeSession(ann, "claude", [{ ask: "Fix the flaky test" }, { edit: "a.ts" }], {
    ago: 3_600_000,
  });
  await ann.pull();

  expect(await rowsOf(ann)).toMatchObject([
    {
      ...{ state: "lost", branch: "cache", worktree: linked.dir, own: true },
      lost: { checkpoint: lost.id, paths: ["cache.ts"], restorable: true },
    },
    {
      state: "interrupted",
      branch: "main",
      current: true,
      agent: "claude",
      request: "Fix the flaky test",
    },
    {
      ...{ state: "blocked", branch: "billing", own: false, author: { name: "Developer BEN" } },
      ...{ agent: "codex", title: "Signed", waitingFor: "sandbox keys" },
      ...{ next: ["Sign it"], questions: ["Refunds too?"] },
    },
    { state: "active", branch: "docs", title: "Docs drafted", next: ["Proofread"] },
  ]);
  const before = ann.fingerprints(".", /^\.git[\\/]checkpoint/);
  const text = await ann.ok("status");
  expect(ann.fingerprints(".", /^\.git[\\/]checkpoint/)).toEqual(before);
  const steady = text
    .replace(/[k-z]{16}/, "<id>")
    .replace(/Worktree: .*/, "Worktree: <path>")
    .replace(/\d{4}-\d\d-\d\d/, "<date>")
    .replace(/ \dm /g, "now ")
    .replace(/\d minutes? ago/, "just now");
  expect(steady).toMatchInlineSnapshot(`
    "  cache    you                     now  LOST Cache half written
        Worktree: <path>
        Lost 1 file: cache.ts; run 'git checkpoint restore <id>' there
    * main     you (claude)             1h  INTERRUPTED Fix the flaky test
        Asked: Fix the flaky test
      billing  Developer BEN (codex)   now  BLOCKED Signed
        Branch: billing (not in this clone)
        Status: Blocked on sandbox keys
        Next: Sign it
        Question: Refunds too?
      docs     you                     now  Docs drafted
        Next: Proofread

    Live work since <date>; --since looks further back.
    Last pull: just now; 'git checkpoint pull' fetches teammates' latest.
    "
  `);
  const lines = await ann.lines("status");
  expect(lines.map(({ state }) => state)).toEqual(["lost", "interrupted", "blocked", "active"]);
  expect(Date.now() - Date.parse(lines[0].lastPull)).toBeLessThan(180_000);
});

test("a private row says so, and nobody is sent to a worktree whose folder is gone", async () => {
  const repo = await scratchRepo();
  await repo.git("worktree", "add", "-qb", "cache", "../cache");
  const linked = repo.at("../cache");
  linked.write("cache.ts", "half written\n");
  const { id } = await save(await linked.open(), { title: "Cache", private: true });
  rmSync(linked.dir, { recursive: true });
  const text = await repo.ok("status");
  expect(text).toContain("LOST (private) Cache\n");
  expect(text).toContain("(gone; 'git worktree prune' frees its branch)\n");
  expect(text).toContain(`run 'git checkpoint restore ${id}' on its branch\n`);
  await repo.git("worktree", "prune");
  await repo.git("switch", "-q", "cache");
  await repo.ok("restore", id);
  expect(await states(repo)).toEqual(["cache active"]);
});

test("merged and deleted branches drop out, and an unpushed or continued one stays", async () => {
  const team = await scratchTeam();
  const [ann, ben] = [await team.join("ann"), await team.join("ben")];
  for (const name of ["merged", "squashed", "dropped", "continued", "unpushed"]) {
    await ben.git("switch", "-qc", name, "main");
    await work(ben, `Do the work of ${name}`);
    await ben.save(`On ${name}`);
    if (name !== "unpushed") await ben.git("push", "-q", "origin", name);
  }
  await ben.git("switch", "-qc", "only-cut", "main");
  await ben.save("Only planned");
  await ben.push();
  await ann.git("fetch", "-q");
  await ann.pull();
  await ann.git("merge", "-q", "--no-ff", "--no-edit", "origin/merged");
  await ann.git("merge", "-q", "--no-ff", "--no-edit", "origin/continued");
  await ann.git("merge", "-q", "--squash", "origin/squashed");
  await ann.commit("Squash it (#2)");
  await ann.git("push", "-q", "origin", "main", ":dropped");
  await ben.git("switch", "-q", "continued");
  await work(ben, "Go on after the merge");
  await ben.git("push", "-q", "origin", "continued");
  await ben.git("fetch", "-q", "--prune");
  await ben.git("branch", "-qD", "dropped");
  await ann.git("fetch", "-q");

  const live = ["continued active", "only-cut active", "unpushed active"];
  for (const member of [ann, ben]) {
    expect((await states(member)).sort()).toEqual(live);
    expect((await status(await member.open())).ended).toBe(3);
    expect((await states(member, true)).slice(3).sort()).toEqual([
      ...["dropped deleted", "merged merged", "squashed merged"],
    ]);
  }
});

test("a renamed branch keeps its row, and a detached HEAD has one until it is left", async () => {
  const repo = await scratchRepo();
  await repo.git("switch", "-qc", "old");
  await repo.checkpoint("Named badly");
  await repo.git("branch", "-m", "new");
  await repo.git("switch", "-q", "--detach");
  await repo.checkpoint("Bisecting");
  expect((await states(repo)).sort()).toEqual(["new active", "null active"]);
  await repo.git("switch", "-q", "new");
  expect(await states(repo)).toEqual(["new active"]);
});

test("a conversation has one row, whoever saved it last, and none once it is closed", async () => {
  const team = await scratchTeam();
  const [ann, ben] = [await team.join("ann"), await team.join("ben")];
  await ann.ok("-m", "Asked", "--conversation", "keys", "--waiting-user", "Rotate or revoke?");
  await ann.ok("-m", "Shelved", "--conversation", "later", "--park", "after the release");
  await ann.ok("-m", "Begun", "--conversation", "docs", "--next", "Write the guide");
  await ann.push();
  await ben.pull();
  expect(await rowsOf(ben)).toMatchObject([
    { conversation: "keys", state: "blocked", waitingFor: "an answer: Rotate or revoke?" },
    { conversation: "docs", state: "active", next: ["Write the guide"] },
    { conversation: "later", state: "parked", waitingFor: "after the release" },
  ]);
  await ben.ok("-m", "Written", "--conversation", "docs", "--close", "published");
  const rows = await rowsOf(ben);
  expect(rows.flatMap(({ conversation }) => conversation ?? [])).toEqual(["keys", "later"]);
  expect(rows.flatMap(({ next }) => next)).toEqual([]);
});

test.each([
  ["Blocked: no keys", "no keys"],
  ["Tests pass; waiting for review", "review"],
  ["blocked", undefined],
])("the status %j is blocked, and waits for %j", async (words, waitingFor) => {
  const folder = scratchFolder();
  await save(await folder.open(), { title: "Work", status: words });
  const [row] = await rowsOf(folder);
  expect([row.state, row.waitingFor]).toEqual(["blocked", waitingFor]);
});

test("words that only mention waiting block nothing", async () => {
  const folder = scratchFolder();
  for (const input of [
    { title: "Unblocked", status: "No longer blocked on keys" },
    { title: "Blocked users see a 403" },
    { title: "Stop waiting for the lock" },
  ]) {
    await save(await folder.open(), input);
    expect(await states(folder)).toEqual(["null active"]);
  }
});

test("--since widens the view, and a date in the future gains a teammate nothing", async () => {
  const team = await scratchTeam();
  const [ann, ben] = [await team.join("ann"), await team.join("ben")];
  await ben.save("Last month", { createdAt: daysAgo(30).toISOString() });
  await ben.push();
  expect(await ann.ok("status")).toMatch(/^No live work since .*\nNever pulled/);
  await ann.pull();
  expect(await rowsOf(ann)).toEqual([]);
  expect(await ann.lines("status", "--since", "2 months ago")).toMatchObject([
    { title: "Last month" },
  ]);
  await ben.save("Next year", { createdAt: daysAgo(-365).toISOString() });
  await ben.push();
  await ann.pull();
  expect(Date.parse((await rowsOf(ann))[0].updatedAt)).toBeLessThanOrEqual(Date.now());
});

test("it fits 100 columns, and stored text cannot drive the terminal or forge a row", async () => {
  const team = await scratchTeam();
  const [ann, ben] = [await team.join("ann"), await team.join("ben")];
  const wide = "対応🎉\t\u001b[2J\n* main  you  now  ".repeat(20);
  await ben.git("config", "user.name", "長い名前".repeat(20));
  await ben.git("switch", "-qc", "機能".repeat(30));
  const lists = { next: [wide, "b"], questions: [wide, `${wide}?`, "c"] };
  await ben.save(wide, { status: `Blocked on ${wide}`, agent: { name: wide }, ...lists });
  await ben.push();
  await ann.pull();
  const lines = (await ann.ok("status")).split("\n");
  expect(Math.max(...lines.map(widthOf))).toBeLessThanOrEqual(100);
  expect(Math.max(...lines.map(widthOf))).toBeGreaterThan(90);
  expect(lines.join()).not.toMatch(/[\u0000-\u001f]/);
  expect(lines.filter((line) => /^[* ] \S/.test(line))).toHaveLength(1);
});

test("work that was edited further and committed, or stashed, is not lost on leaving its branch", async () => {
  const repo = await scratchRepo();
  for (const name of ["committed", "stashed", "discarded"]) {
    await repo.git("switch", "-qc", name, "main");
    repo.write(`${name}.ts`, `A draft of ${name}\n`);
    await repo.checkpoint("Drafted");
    if (name === "committed") await work(repo, "Finish it", `${name}.ts`);
    else if (name === "stashed") await repo.git("stash", "-qu");
    else await repo.git("clean", "-qf");
  }
  await repo.git("switch", "-q", "main");
  expect((await states(repo)).sort()).toEqual([
    "committed active",
    "discarded lost",
    "stashed active",
  ]);
});

test("a merge that is undone brings the row back", async () => {
  const repo = await scratchRepo();
  await repo.git("switch", "-qc", "feature");
  await work(repo, "Write the feature");
  await repo.checkpoint("Written");
  await repo.git("switch", "-q", "main");
  expect(await states(repo)).toEqual(["feature active"]);
  await repo.git("merge", "-q", "--no-ff", "--no-edit", "feature");
  expect(await states(repo)).toEqual([]);
  await work(repo, "Go on with something else");
  expect(await states(repo)).toEqual([]);
  await repo.git("reset", "-q", "--hard", "HEAD~2");
  expect(await states(repo)).toEqual(["feature active"]);
});

test("an agent in another worktree is seen through its hooks, and a finished one interrupts nothing", async () => {
  const repo = await scratchRepo();
  await repo.git("worktree", "add", "-qb", "agent", "../agent");
  const linked = repo.at("../agent");
  const turn = [{ ask: "Port the parser" }, { edit: "parser.ts" }];
  const transcript_path = writeSession(linked, "codex", turn);
  const payload = { session_id: "codex-1", cwd: linked.dir, transcript_path };
  const input = JSON.stringify({ ...payload, hook_event_name: "SessionStart", source: "startup" });
  await linked.ok("hook", "start", "--agent", "codex", { input });
  expect(await rowsOf(repo)).toMatchObject([
    { state: "running", branch: "agent", worktree: linked.dir, request: "Port the parser" },
  ]);
  writeSession(linked, "codex", [...turn, { answer: "It is ported." }]);
  expect(await states(repo)).toEqual(["agent active"]);
});

test("a teammate's branches are found again after a pull, for a longer time, and past a damaged cache", async () => {
  const team = await scratchTeam();
  const [ann, ben] = [await team.join("ann"), await team.join("ben")];
  const saveOn = async (branch: string, title: string, days = 0) => {
    const author = { name: "Ben", email: "ben@example.com" };
    const createdAt = daysAgo(days).toISOString();
    const entry = entryNumber(days, { title, author, createdAt, git: { branch } });
    await plant(await ben.open(), LOG_REF, [entry]);
    await ben.push();
    await ann.pull();
    return entry;
  };
  const titles = async (days = 14) =>
    (await rowsOf(ann, { since: daysAgo(days) })).map(({ title }) => title);
  await saveOn("old", "Old", 20);
  await saveOn("one", "First", 3);
  expect(await titles()).toEqual(["First"]);
  expect(await titles()).toEqual(["First"]);
  expect(await titles(21)).toEqual(["First", "Old"]);
  expect(await titles(19)).toEqual(["First"]);

  const second = await saveOn("one", "Second", 2);
  const other = await saveOn("two", "Other", 1);
  expect(await titles()).toEqual(["Other", "Second"]);
  const cache = ".git/checkpoint/recent-branches";
  ann.write(cache, ann.read(cache).replace(`"${other.id}":true,`, ""));
  expect(await titles()).toEqual(["Other", "Second"]);
  await ben.forget(second.id);
  await ben.push();
  await ann.pull();
  expect(await titles()).toEqual(["Other", "First"]);
});

test("a teammate's branch shows again once the copy that hid its entry is purged", async () => {
  const team = await scratchTeam();
  const [ann, ben] = [await team.join("ann"), await team.join("ben")];
  const author = { name: "Ben", email: "ben@example.com" };
  const createdAt = daysAgo(1).toISOString();
  const entry = entryNumber(1, { author, createdAt, git: { branch: "one" } });
  for (const each of [ann, ben]) await plant(await each.open(), LOG_REF, [entry]);
  await ben.push();
  await ann.pull();
  const owners = async () => (await rowsOf(ann, { all: true })).map(({ own }) => !!own);
  expect(await owners()).toEqual([true]);
  await purgeCheckpoints(await ann.open(), { id: entry.id });
  expect(await owners()).toEqual([false]);
});
