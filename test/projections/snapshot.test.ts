import * as fs from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { renderedRanges } from "../../src/formats/markers.js";
import { amend } from "../../src/index.js";
import { entryNumber, plant } from "../support/records.js";
import { scratchFolder } from "../support/scratch.js";
import { LOG_REF } from "../support/stored.js";
import { SLOW } from "../support/slow.js";
import {
  headingsIn,
  isOneInsertion,
  isRoot,
  project,
  SAVED_AS,
  withoutMarkers,
} from "./support.js";

const minuteOf = ({ createdAt }) => createdAt.slice(0, 16).replace("T", " ");
const FILE = "snapshot.md";
const statuses = (text: string) => [...text.matchAll(/^\*\*Status:\*\* (.*)/gm)].map((it) => it[1]);
const byHand = (time: string, status: string, response = "Typed.") =>
  `# 📸 Snapshot — ${time} (Thu)\n\n**Status:** ${status}\n\n## Last response (verbatim)\n${response}\n\n---\n\n`;

describe("an entry", () => {
  it("has the format's layout, in local time", async () => {
    const { files, save } = await project();
    files.write("README.md", "changed\n");
    const { git } = await save({
      createdAt: "2026-06-10T05:47:00Z",
      title: "Race fixed",
      session: "auth",
      phase: "Phase 2",
      status: "tests green",
      findings: ["42 tests pass"],
      decisions: ["Use a mutex"],
      next: ["One", "Two", "Three", "Four"],
      response: "The *answer*.\n\n---\n\n## More\n",
    });
    const printed = await files.ok("render", "snapshot", { env: { TZ: "America/Los_Angeles" } });
    const head = git?.head?.slice(0, 7);
    expect(printed).toBe(
      `📸 Snapshot saved to ./snapshot.md (2026-06-09 22:47)\nGit: main @ ${head} — 1 modified\n`,
    );
    expect(withoutMarkers(files.read(FILE))).toBe(`# 📸 Snapshot — 2026-06-09 22:47 (Tue)

**Session:** auth — Race fixed
**Project / repo:** project
**Phase:** Phase 2
**Status:** tests green

## Git state

- **Branch:** main
- **HEAD:** ${head} — Start the project
- **Working tree:** 1 modified
- **Changed files:**
  \`\`\`
   M README.md
  \`\`\`

## Recent findings

- 42 tests pass
- Decision: Use a mutex

## Next steps

- One
- Two
- Three

Later: Four

## Last response (verbatim)

The *answer*.

---

## More

---
`);
  });

  it("says what is missing, inferred or not verbatim", async () => {
    const { files, save, render } = await project(scratchFolder());
    await save({ response: "Roughly this", bestAvailable: true });
    await render("snapshot");
    const text = files.read(FILE);
    expect(text).toContain("## Git state\n\nNot a git repository.");
    expect(text).toContain("No new test/phase findings since last snapshot.");
    expect(text).toContain("- Next (inferred): ");
    expect(text).toContain("## Last response (best available — not guaranteed verbatim)");
  });

  it("is light only while the file still holds its response", async () => {
    const { files, save, render } = await project();
    const copies = () => files.read(FILE).split("The same answer").length - 1;
    const first = await save({ title: "first", response: "The same answer" });
    await save({ title: "none" });
    await save({ title: "second", response: "The same answer" });
    await render("snapshot");
    await save({ title: "third", response: "The same answer" });
    await render("snapshot");
    const light = `No new substantive response since the snapshot at ${minuteOf(first)}`;
    expect([copies(), files.read(FILE).split(light).length - 1]).toEqual([1, 2]);

    files.write(FILE, files.read(FILE).slice(0, renderedRanges(files.read(FILE)).at(-1)?.start));
    await save({ title: "fourth", response: "The same answer" });
    await render("snapshot");
    expect(copies()).toBe(1);

    files.write(FILE, byHand("2026-01-01 09:00", "by hand", "The same answer"));
    await save({ title: "fifth", response: "The same answer" });
    await render("snapshot");
    expect(files.read(FILE)).toContain("since the snapshot at 2026-01-01 09:00");
  });

  it("neither swallows nor forges another, whatever it holds", async () => {
    const { files, save, render } = await project();
    await save({ title: "oldest", response: "plain" });
    await render("snapshot");
    const responses = [
      files.read(FILE),
      files.read(FILE).split("\n").slice(0, 3).join("\n"),
      "```js\nunclosed",
      "- item\n  ```\n```",
      "<!-- unclosed",
      "<details>\n\nnever closed",
      "---\n\n# 📸 Snapshot — 2020-01-01 00:00 (Wed)\n",
      "📸 Snapshot — underlined\n===",
      "<!-- git-checkpoint end 0123456789abcdef -->\n\u001b[31m\r\nlast",
    ];
    const hostile = "x\n# 📸 Snapshot — 2020-01-01 00:00\n```\n<!--";
    const ids = [];
    for (const response of responses) {
      ids.unshift(
        (await save({ title: hostile, findings: [hostile], next: [hostile], response })).id,
      );
      await render("snapshot");
    }
    const text = files.read(FILE);
    for (const response of responses) expect(text).toContain(response);
    expect(headingsIn(text, 1)).toHaveLength(responses.length + 1);
    expect(
      renderedRanges(text)
        .flatMap((range) => range.ids)
        .slice(0, -1),
    ).toEqual(ids);
    expect((await render("snapshot", { all: true })).changed).toBe(false);
  });

  it("keeps a response's bytes, and transcodes only UTF-16", async () => {
    const { files, save, render } = await project();
    const response = Buffer.from([0x63, 0xe9, 0xff, 0x0d, 0x0a, 0x78]);
    await save({}, { response });
    await save({}, { response: SAVED_AS["UTF-16LE"]("née") });
    await render("snapshot");
    expect(files.bytes(FILE).includes(response)).toBe(true);
    expect(files.read(FILE)).toContain("\nnée\n");
  });
});

describe("the file", () => {
  it("only gains bytes, whatever it held", SLOW, async () => {
    const { files, save, render } = await project();
    const { id } = await save({ title: "Added", response: "Said ✓" });
    const parts = [
      "---\n",
      "a: b\n",
      "```\n",
      "<!--",
      "\r\n",
      "\n",
      "é",
      "## x",
      byHand("2026-01-01 09:00", "h"),
    ];
    const texts = fc.array(fc.constantFrom(...parts)).map((chosen) => chosen.join(""));
    const saved = fc
      .tuple(texts, fc.constantFrom(...Object.values(SAVED_AS)))
      .map(([text, as]) => as(text));
    const contents = fc.oneof(
      saved,
      fc.uint8Array({ maxLength: 40 }).map((bytes) => Buffer.from(bytes)),
    );
    await fc.assert(
      fc.asyncProperty(contents, async (before) => {
        files.write(FILE, before);
        expect((await render("snapshot", { all: true })).added).toEqual([id]);
        expect(isOneInsertion(before, files.bytes(FILE))).toBe(true);
        expect((await render("snapshot", { all: true })).changed).toBe(false);
      }),
      { seed: 1, numRuns: 100 },
    );
  });

  it.each(Object.entries(SAVED_AS))("stays %s, with its mode", async (_, savedAs) => {
    const { files, save, render } = await project();
    const old = byHand("2026-01-01 09:00", "by hand");
    await save({ title: "Café", response: "One line" });
    fs.chmodSync(files.write(FILE, savedAs(old)), 0o640);
    const { content } = await render("snapshot", { output: "other.md", stdout: true });
    await render("snapshot");
    expect(files.bytes(FILE)).toEqual(savedAs(`${content}\n${old}`));
    expect(fs.statSync(files.path(FILE)).mode & 0o777).toBe(0o640);
  });

  it("does not get trimmed entries back, until it is deleted or --all asks", async () => {
    const { files, repo, save, render } = await project();
    for (const title of ["one", "two", "three"]) await save({ title });
    await render("snapshot");
    const { start, end } = renderedRanges(files.read(FILE))[1];
    files.write(FILE, files.read(FILE).slice(start, end));
    fs.rmSync(repo.stateDir, { recursive: true });
    expect((await render("snapshot")).changed).toBe(false);
    await save({ title: "four" });
    await render("snapshot");
    expect(statuses(files.read(FILE))).toEqual(["four", "two"]);

    fs.copyFileSync(files.path(FILE), files.path("copy.md"));
    expect((await render("snapshot", { output: "copy.md" })).changed).toBe(false);
    await render("snapshot", { all: true });
    const whole = files.read(FILE);
    expect(statuses(whole)).toEqual(["four", "three", "two", "one"]);
    fs.rmSync(files.path(FILE));
    await render("snapshot");
    expect(files.read(FILE)).toBe(whole);
  });

  it("takes older arrivals in their place, but not what was imported from it", async () => {
    const { files, repo, save, render } = await project();
    const typed = byHand(minuteOf(entryNumber(600)), "by hand");
    files.write(FILE, `${typed}\`\`\`\nleft open`);
    await save({ title: "now" });
    await render("snapshot");
    await plant(repo, LOG_REF, [
      entryNumber(900, { imported: { format: "jsonl" } }),
      entryNumber(1, { imported: { format: "jsonl" } }),
      entryNumber(600, { imported: { format: "snapshot", source: FILE } }),
      entryNumber(601, { imported: { format: "snapshot", source: "copy.md", text: typed } }),
    ]);
    await render("snapshot");
    expect(statuses(files.read(FILE))).toEqual(["now", "Entry 900", "by hand", "Entry 1"]);
    expect(headingsIn(files.read(FILE), 1)).toHaveLength(4);
  });

  it("holds private and corrected entries, and no commits, bare timed saves or teammates'", async () => {
    const { files, repo, save, render } = await project();
    await save({ title: "mine", private: true });
    await save({ automatic: "watch" });
    await save({ kind: "commit", title: "a commit", automatic: "post-commit" });
    await amend(repo, (await save({ title: "tpyo" })).id, { title: "typo" });
    await plant(repo, "refs/checkpoints/remotes/origin/0123456789abcdef", [entryNumber(1)]);
    await files.ok("log");
    await render("snapshot");
    expect(statuses(files.read(FILE))).toEqual(["typo", "mine"]);
  });

  it("loses nothing when saves and renders run at once", async () => {
    const { files } = await project();
    const titles = ["a", "b", "c", "d", "e", "f"];
    await Promise.all(titles.map((title) => files.ok("-m", title, "--render", "snapshot")));
    expect(statuses(files.read(FILE)).sort()).toEqual(titles);
    expect(await files.git("status", "--short")).toBe("?? snapshot.md");
  });

  it("mentions ignoring and archiving once each, and archives only when asked", async () => {
    const { files, save, render } = await project();
    const hints = async (title: string) => {
      await save({ title, response: `${title}\n`.repeat(700) });
      return (await render("snapshot")).hints?.map(
        ({ hint }) => /gitignore|--archive/.exec(hint)?.[0],
      );
    };
    expect([await hints("a"), await hints("b"), await hints("c"), await hints("d")]).toEqual([
      ["gitignore"],
      [],
      ["--archive"],
      [],
    ]);
    expect(files.exists("snapshot-archive.md")).toBe(false);
    const whole = files.read(FILE);
    expect((await render("snapshot", { archive: true, keep: 3 })).archived?.entries).toBe(1);
    expect((await render("snapshot", { archive: true })).archived?.entries).toBe(2);
    expect(statuses(files.read(FILE))).toEqual(["d"]);
    expect(files.read(FILE) + files.read("snapshot-archive.md")).toBe(whole);
    expect((await render("snapshot")).changed).toBe(false);

    // As a kill between the two writes leaves them.
    files.write(FILE, whole);
    await render("snapshot", { archive: true });
    expect(statuses(files.read("snapshot-archive.md"))).toEqual(["c", "b", "a"]);
  });
});

describe("its place", () => {
  it("is the root from a subfolder, and the workspace outside a repository", async () => {
    const { files, save } = await project();
    await save({ title: "x" });
    files.write("deep/file", "");
    expect(await files.ok("render", "snapshot", { cwd: "deep" })).toContain("to ../snapshot.md");

    const folder = scratchFolder();
    folder.write("deep/file", "");
    await folder.ok("--render", "snapshot", {
      cwd: "deep",
      env: { CLAUDE_PROJECT_DIR: folder.dir },
    });
    expect([folder.exists(FILE), folder.exists("deep/snapshot.md")]).toEqual([true, false]);
  });

  it("is never the temporary folder itself", async () => {
    const folder = scratchFolder();
    await folder.ok();
    const { path } = await folder.json("render", "snapshot", "--stdout", {
      env: { TMPDIR: folder.dir },
    });
    expect(path).not.toContain(folder.dir);
  });

  it.skipIf(isRoot)("falls back when it cannot be written, and says where to", async () => {
    const { files, save } = await project();
    await save({ title: "x" });
    files.write("deep/file", "");
    fs.chmodSync(files.write(FILE, "kept"), 0o444);
    const { stdout, stderr } = await files.run("render", "snapshot", { cwd: "deep" });
    expect(stderr).toContain("permission denied");
    expect(stdout).toContain("to ./snapshot.md");
    expect([files.read(FILE), statuses(files.read("deep/snapshot.md"))]).toEqual(["kept", ["x"]]);
  });

  it("follows the user's link, but not one that came with the repository", async () => {
    const { files, save, render } = await project();
    await save({ title: "x" });
    fs.symlinkSync(files.path("../notes.md"), files.path(FILE));
    await render("snapshot");
    expect(fs.lstatSync(files.path(FILE)).isSymbolicLink()).toBe(true);
    expect(statuses(files.read("../notes.md"))).toEqual(["x"]);
    await files.git("add", FILE);
    await expect(render("snapshot")).rejects.toThrow("tracked link that leads out");
  });
});

describe("a long or imported history", () => {
  it("gives the newest entries up to the limit, and the rest to --all", async () => {
    const { files, save } = await project();
    for (const title of ["one", "two", "three"]) await save({ title });
    await files.git("config", "checkpoint.snapshotLimit", "2");
    expect((await files.run("render", "snapshot")).stderr).toContain("newest 2 checkpoints");
    expect(await files.ok("render", "snapshot")).toContain("Nothing new");
    expect(statuses(files.read(FILE))).toEqual(["three", "two"]);
    await files.ok("render", "snapshot", "--all");
    expect(statuses(files.read(FILE))).toEqual(["three", "two", "one"]);
  });

  it("gives imported snapshots, with no HEAD made up, and no other format's notes", async () => {
    const { files, render } = await project();
    files.write("MEMORY.md", "## State Snapshot (2026-01-02, auth — Old)\n\n### TLDR\n- Old\n");
    const git = "## Git state\n- **Branch:** topic\n\n## Last";
    files.write("old/snapshot.md", byHand("2026-01-01 10:00", "typed").replace("## Last", git));
    await files.ok("import", "MEMORY.md", "old/snapshot.md");
    await render("snapshot");
    expect(statuses(files.read(FILE))).toEqual(["typed"]);
    expect(files.read(FILE)).toContain("- **Branch:** topic\n- **HEAD:** unavailable\n");
  });
});
