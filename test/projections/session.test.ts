import { expect, it } from "vitest";
import { forgetCheckpoint } from "../../src/index.js";
import { headingsIn, isOneInsertion, project, SAVED_AS } from "./support.js";

const FILE = "docs/SESSION_MEMORY.md";

function section(text: string, name: string) {
  const found = text.split(/^## |^<!--/m).find((part) => part.startsWith(name)) ?? "";
  return found.split("\n").slice(1).filter(Boolean);
}

it("derives every section from the log and from git", async () => {
  const { files, save } = await project();
  await files.git("clone", "--quiet", "--bare", ".", "../origin.git");
  await files.git("remote", "add", "origin", "../origin.git");
  await files.git("push", "--quiet", "-u", "origin", "main");
  const first = await save({
    title: "Began",
    session: "auth",
    decisions: ["Use a mutex, as it is simpler"],
    context: ["Node 20 only"],
    questions: ["Why?"],
    patterns: ["Review"],
  });
  const head = await files.commit("Add the lock", { "lock.ts": "" });
  files.write("README.md", "changed");
  files.write("new file.ts", "");
  await save({
    title: "Race fixed",
    phase: "testing",
    next: ["Load-test it"],
    patterns: ["review"],
    changed: [{ layer: "README.md", state: "explains locking" }],
  });
  expect(await files.ok("render", "session")).toMatch(
    /^✅ Context saved to docs.SESSION_MEMORY.md \[\d\d:\d\d:\d\d]\n$/,
  );
  const text = files.read(FILE);
  expect(text).toMatch(
    /^# Session Memory - Live Updates\n.*\n\nLast Updated: [\d-]{10} [\d:]{8}\nAuto-save: /,
  );
  const sections = headingsIn(text, 2).map((name) => [name, ...section(text, name)]);
  expect(sections).toEqual([
    [
      "Current Work",
      "- Working on: auth",
      "- Last milestone: Race fixed",
      "- Phase: testing",
      "- Next: Load-test it",
    ],
    [
      "Key Decisions This Session",
      `1. [${first.createdAt.slice(11, 16)}] Use a mutex, as it is simpler`,
    ],
    ["Important Context", "- Node 20 only"],
    ["Workflow Patterns This Session", "- Commit: 1x", "- Review: 2x"],
    [
      "Git State",
      `- Last commit: ${head.slice(0, 7)} (Add the lock)`,
      "- Unpushed commits: 1",
      "- Branch: main",
      "- Working directory: Modified (1 modified, 1 untracked)",
    ],
    [
      "Files Created This Session",
      "1. (Pending) `new file.ts`",
      "2. (Committed) `lock.ts` - Add the lock",
    ],
    ["Files Modified This Session", "- (Pending) `README.md` - explains locking"],
    ["Open Questions", "- Why?"],
    [
      "Next Session Start Here",
      "- Load-test it",
      expect.stringContaining("Left off at: Race fixed"),
      "- Check first: 2 uncommitted files",
      expect.stringContaining("git checkpoint resume"),
    ],
  ]);
});

it("shows the last decisions, and a command that shows them all", async () => {
  const { files, save, render } = await project();
  await save({ decisions: ["one", "two", "three"] });
  const [note = "", ...shown] = section(
    String((await render("session", { decisions: 1 })).content),
    "Key",
  );
  expect(shown).toEqual([expect.stringMatching(/^3\. \[\d\d:\d\d] three$/)]);
  const command = /`git checkpoint (.*)`/.exec(note)?.[1] ?? "";
  expect(section(await files.ok(...command.split(" ")), "Key")).toHaveLength(3);
});

it("drops what was resolved or forgotten, and everything after --fresh", async () => {
  const { files, repo, save, render } = await project();
  const shown = async (name: string) => section(String((await render("session")).content), name);
  await save({ questions: ["Which port?", "Which host?"], patterns: ["deploy"] });
  const { id: target } = await save({ context: ["regretted"] });
  expect(await shown("Important")).toEqual(["- regretted"]);
  await save({}, { resolve: ["port"] });
  await forgetCheckpoint(repo, target);
  expect([await shown("Open"), await shown("Important")]).toEqual([
    ["- Which host?"],
    ["None currently"],
  ]);
  await files.commit("Counted");
  await save({ patterns: ["deploy"] }, { fresh: true });
  expect([await shown("Open"), await shown("Workflow")]).toEqual([
    ["None currently"],
    ["- deploy: 1x"],
  ]);
});

it("is not made stale by itself or by other projections, and is stamped all the same", async () => {
  const { files, save, render } = await project();
  const { fingerprint } = await save({ title: "x" });
  for (const name of ["session", "quick-start", "memory", "snapshot"] as const) await render(name);
  const before = files.read(FILE);
  expect((await render("session", { check: true })).changed).toBe(false);
  expect((await render("session", { idle: false })).changed).toBe(false);
  expect((await render("quick-start")).changed).toBe(false);
  expect(await files.ok("render", "session")).toContain("✅ Context saved");
  expect(files.read(FILE)).toContain("\nNo significant changes this period\n");
  expect(section(files.read(FILE), "Git")).toEqual(section(before, "Git"));
  expect((await save({ title: "y" })).fingerprint).toBe(fingerprint);
  await render("session");
  expect(files.read(FILE)).not.toContain("No significant changes");
});

it.each(Object.entries(SAVED_AS))(
  "keeps a hand-written file in %s, and rewrites its own part",
  async (form, savedAs) => {
    const { files, save, render } = await project();
    const typed = savedAs("# Notes\n\n## Current Work\nBy hand, café");
    files.write(FILE, typed);
    for (const title of ["first ✓", "second"]) {
      await save({ title });
      await render("session");
      expect(isOneInsertion(typed, files.bytes(FILE))).toBe(true);
    }
    const decoder = new TextDecoder(form.startsWith("UTF-16") ? form : "UTF-8");
    expect(decoder.decode(files.bytes(FILE)).match(/Last milestone: \w+/g)).toEqual([
      "Last milestone: second",
    ]);
  },
);

it("takes a change of line ends for no edit, and refuses to overwrite a real one", async () => {
  const { files, save, render } = await project();
  await save({ title: "first" });
  await render("session");
  files.write(FILE, SAVED_AS["CRLF with a BOM"](`Above\n\n${files.read(FILE)}\nBelow\n`));
  await save({ title: "second" });
  await render("session");
  const edited = files.read(FILE).replace("None currently", "My own words");
  files.write(FILE, edited);
  expect(await files.run("render", "session")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("--force"),
  });
  expect(files.read(FILE)).toBe(edited);
  await render("session", { force: true });
  expect(files.read(FILE)).toMatch(/^\ufeffAbove\r\n[^]*second[^]*\r\nBelow\r\n$/);
  expect(files.read(FILE)).not.toContain("My own words");
});

it("deletes nothing, even by force, once the closing marker is gone", async () => {
  const { files, render } = await project();
  await render("session");
  const cut = Buffer.from(files.read(FILE).replace(/<!-- git-checkpoint end.*/, "Mine"));
  files.write(FILE, cut);
  await expect(render("session")).rejects.toThrow("was edited");
  await render("session", { force: true });
  expect(isOneInsertion(cut, files.bytes(FILE))).toBe(true);
  expect((await render("session", { check: true })).changed).toBe(false);
});

it("writes the quick start", async () => {
  const { files, save } = await project();
  await save({ title: "x", next: ["Load-test it"] });
  expect((await files.ok("render", "quick-start")).split("\n")).toHaveLength(2);
  const text = files.read("docs/QUICK_START_NEXT_SESSION.md");
  expect(section(text, "Next Session Start Here")[0]).toBe("- Load-test it");
});

it("is not emptied by a private save in a session of its own", async () => {
  const { save, render } = await project();
  await save({ title: "Race fixed", session: "auth" });
  await save({ title: "Aside", session: "personal", private: true });
  expect(section(String((await render("session")).content), "Current")).toEqual([
    "- Working on: auth",
    "- Last milestone: Race fixed",
  ]);
});

it("shows the latest 100 pieces of context, and counts the rest", async () => {
  const { save, render } = await project();
  await save({ context: Array.from({ length: 102 }, (_, at) => `fact ${at}`) });
  const [note, ...shown] = section(String((await render("session")).content), "Important");
  expect(note).toContain("2 earlier items not shown");
  expect([shown[0], shown.length]).toEqual(["- fact 2", 100]);
});
