import * as fs from "node:fs";
import { describe, expect, test } from "vitest";
import { amend } from "../../src/index.js";
import { checkpointDocument, conversationDocument, fileOf, INDEX, LOCK } from "./support.js";
import { MARKER, NAME, project, SESSIONS, TIME } from "./support.js";

const PARSER = fileOf("parser");

describe("render conversations", () => {
  test("writes nothing when there is no conversation, or nothing new", async () => {
    const work = await project();
    expect((await work.render()).files).toEqual([]);
    expect(work.scratch.exists(".scratch")).toBe(false);
    await work.say({});
    expect((await work.render({ check: true })).files).toHaveLength(3);
    expect((await work.render({ stdout: true })).content?.toString()).toContain(
      "# Conversation: Worked",
    );
    expect(work.scratch.exists(".scratch")).toBe(false);
    await work.render();
    expect((await work.render()).files).toEqual([]);
  });

  test("keeps an awkward next step whole, under a valid lead", async () => {
    const work = await project();
    const step = `Run: a | b, ${"then check the output ".repeat(9)}once more`;
    await work.say({ intent: "See [notes](gone.md)\n## Resume\n```sh" }, { next: [step] });
    await work.render();
    expect(await work.validate()).toEqual([]);
    expect(work.scratch.read(PARSER)).toContain(`…: ${step}\n`);
    expect((await work.read()).lead).toMatch(/^Ready for agent: Run - a \/ b, then.*…$/);
  });

  test("names checkpoints of one second apart, and never rewrites one", async () => {
    const work = await project();
    const input = { createdAt: TIME, agent: { name: "claude-code" } };
    work.scratch.write(`${SESSIONS}/${NAME}`, "Someone else's\n");
    const first = await work.say({}, input);
    await work.say({}, input);
    await work.render();
    const before = work.scratch.fingerprints(SESSIONS);
    const suffixes = ["-2.md", "-3.md", ".md"];
    expect(Object.keys(before)).toEqual(suffixes.map((suffix) => NAME.replace(".md", suffix)));
    await amend(work.repo, first.id, { title: "Corrected" });
    await work.render();
    expect(work.scratch.fingerprints(SESSIONS)).toMatchObject(before);
    expect(Object.keys(work.scratch.fingerprints(SESSIONS))).toHaveLength(4);
  });

  test("shows nothing of a private entry, and takes back a forgotten one", async () => {
    const work = await project();
    await work.say({ intent: "hush" }, { title: "hush", next: ["hush step"], private: true });
    await work.say({ id: "hush" }, { private: true });
    const later = await work.say({ done: ["step"] }, { next: ["Lex"] });
    const mistake = await work.say({}, { decisions: ["blunder"] });
    const alone = await work.say({ id: "blunder" });
    await work.render();
    expect(JSON.stringify([later, work.files()])).not.toContain("hush");
    await work.forget(mistake.id);
    await amend(work.repo, alone.id, { private: true });
    expect((await work.render()).removed).toHaveLength(3);
    expect(JSON.stringify(work.files())).not.toContain("blunder");
    expect(await work.validate()).toEqual([]);
  });

  test("redacts secrets and the home folder before shortening, and keeps project_root", async () => {
    const work = await project();
    const token = ["ghp", "aB3dE5gH7jK9mN1pQ2rS4tU6vW8xY0zA1bC2"].join("_");
    await work.say(
      {},
      { next: [`${"x".repeat(75)}=${token}`], context: [`${work.scratch.home}/key`] },
    );
    await work.render();
    const text = Object.values(work.files()).join("\n");
    expect(text).not.toContain(token.slice(0, 10));
    expect(text).toContain("- ~/key");
    expect(text).toContain(`project_root: ${work.repo.root}\n`);
  });

  test.each([INDEX, PARSER])("leaves a user's own %s alone, and writes nothing", async (path) => {
    const work = await project();
    await work.say({});
    work.scratch.write(path, "# Mine\n");
    await expect(work.render()).rejects.toMatchObject({ status: "ownership-conflict" });
    expect(work.files()).toEqual({ [path]: "# Mine\n" });
    expect(work.scratch.exists(".scratch/_conversations")).toBe(false);
  });

  test.each([".scratch", ".scratch/parser", ".scratch/_conversations", SESSIONS, PARSER, INDEX])(
    "does not write through a symbolic link at %s",
    async (path) => {
      const work = await project();
      await work.say({});
      fs.mkdirSync(work.scratch.path("../outside"));
      fs.mkdirSync(work.scratch.path(path, ".."), { recursive: true });
      const target = work.scratch.path(path.endsWith(".md") ? "../outside/file" : "../outside");
      fs.symlinkSync(target, work.scratch.path(path));
      await expect(work.render()).rejects.toThrow("symbolic link");
      expect(fs.readdirSync(work.scratch.path("../outside"))).toEqual([]);
    },
  );

  test("links legacy handoffs, and keeps other lines of the index", async () => {
    const work = await project();
    work.scratch.write(".scratch/HANDOFFS.md", "Old router\n");
    work.scratch.write(".scratch/parser/HANDOFF.md", "Old record\n");
    const legacy = work.scratch.fingerprints(".scratch");
    await work.say({});
    await work.render();
    expect(work.scratch.read(INDEX)).toMatch(/\|\n\n## Legacy records\n\n.*\(HANDOFFS\.md\)\n$/);
    expect(work.scratch.read(PARSER)).toContain("(HANDOFF.md)");
    work.scratch.write(INDEX, `${work.scratch.read(INDEX)}My note\n`.replaceAll("\n", "\r\n"));
    await work.say({ id: "second" });
    await work.render();
    expect(work.scratch.read(INDEX)).toMatch(/\[second\].*\r\n[^]*My note\r\n$/);
    expect(work.scratch.fingerprints(".scratch")).toMatchObject(legacy);
  });

  test("writes in the main checkout from a linked worktree, under the configured root", async () => {
    const { scratch } = await project();
    await scratch.git("worktree", "add", "--quiet", "../linked");
    await scratch.git("config", "checkpoint.conversationRoot", "notes/threads");
    const linked = await project(scratch.at("../linked"));
    await linked.say({});
    await linked.render();
    expect(scratch.exists("notes/threads/parser/CONVERSATION.md")).toBe(true);
    expect(linked.scratch.exists("notes")).toBe(false);
    expect(await linked.validate()).toEqual([]);
    linked.edit("../project/notes/threads/parser/CONVERSATION.md", "Worked", "Edited");
    await expect(linked.render()).rejects.toMatchObject({
      hint: expect.stringMatching(/import \.\..project.notes.threads'/),
    });
  });

  test("makes a moved project valid again", async () => {
    const { scratch, say, render } = await project();
    await say({});
    await render();
    fs.renameSync(scratch.dir, scratch.path("../moved"));
    const moved = await project(scratch.at("../moved"));
    expect(await moved.validate()).toHaveLength(1);
    await moved.render();
    expect(await moved.validate()).toEqual([]);
  });

  test("respects another tool's marker, and takes over its abandoned lock", async () => {
    const work = await project();
    await work.say({});
    work.scratch.write(MARKER, "{}");
    await expect(work.render()).rejects.toMatchObject({ status: "recovery-required" });
    fs.rmSync(work.scratch.path(MARKER));
    const refreshed_unix = Date.now() / 1000 - 1801;
    work.scratch.write(`${LOCK}/owner.json`, JSON.stringify({ refreshed_unix }));
    await work.render();
    expect(Object.keys(work.files())).toHaveLength(3);
  });
});

describe("import", () => {
  test("takes in a file that another tool changed, which render will not overwrite", async () => {
    const work = await project();
    await work.say({}, { next: ["Lex"] });
    await work.render();
    expect(await work.importFiles()).toEqual([]);
    work.edit(PARSER, "## Current state\n\n", "## Current state\n\n- [ready] By hand: added.\n");
    await work.say({}, { next: ["Parse"] });
    const before = work.files();
    await expect(work.render()).rejects.toMatchObject({
      hint: expect.stringContaining("import .scratch"),
    });
    expect(work.files()).toEqual(before);
    expect(await work.importFiles()).toHaveLength(1);
    expect(await work.importFiles()).toEqual([]);
    await work.render();
    expect(await work.validate()).toEqual([]);
    const subjects = (await work.read()).items.map(({ subject }) => subject);
    expect(subjects.sort()).toEqual(["By hand", "Lex", "Parse"]);
  });

  test("keeps a shortened step whole, and as one item", async () => {
    const work = await project();
    await work.say({}, { next: ["Run: a | b"] });
    await work.render();
    work.edit(PARSER, "# Conversation: Worked", "# Conversation: Renamed");
    await work.importFiles();
    await work.say({}, { next: ["Run: a | b"] });
    expect(await work.read()).toMatchObject({
      title: "Renamed",
      intent: undefined,
      changes: [],
      items: [{ subject: "Run: a | b" }],
    });
  });

  test("does not take a file for its own because another clone rendered it", async () => {
    const [theirs, ours] = [await project(), await project()];
    await theirs.say({}, { next: ["Theirs"] });
    await theirs.render();
    for (const [path, text] of Object.entries(theirs.files())) ours.scratch.write(path, text);
    await ours.say({});
    await expect(ours.render()).rejects.toMatchObject({ status: "conflict" });
  });

  test.each([
    ["as it is", (text: string) => Buffer.from(text)],
    [
      "with a BOM and CRLF",
      (text: string) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`),
    ],
    ["as UTF-16", (text: string) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ])("takes another tool's history %s, and gives it back", async (_, encode) => {
    const work = await project();
    const second = NAME.replace(".md", "-2.md");
    const written = {
      [`${SESSIONS}/${NAME}`]: checkpointDocument(work.repo.root, ["parser"], "First"),
      [`${SESSIONS}/${second}`]: checkpointDocument(work.repo.root, ["parser"], "Second"),
      [PARSER]: conversationDocument("parser", "Port the lexer", second),
    };
    for (const [path, text] of Object.entries(written)) work.scratch.write(path, encode(text));
    expect(await work.importFiles()).toHaveLength(2);
    expect(await work.read()).toMatchObject({
      lead: "Ready for agent: Port the lexer.",
      latest: { title: "Second", createdAt: TIME },
      evidence: [{ claim: "tests pass.", basis: "verified-now" }],
    });
    work.wipe();
    await work.render();
    expect(work.files()).toMatchObject(written);
    await work.say({ done: ["lexer"] }, { next: ["Benchmark"] });
    await work.render();
    expect(await work.validate()).toEqual([]);
    expect(work.scratch.read(PARSER)).toMatch(
      /A smaller parser[^]*Keep one module[^]*Second\n.*First\n/,
    );
  });
});
