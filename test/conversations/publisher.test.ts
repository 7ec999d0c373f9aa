import * as fs from "node:fs";
import { describe, expect, test } from "vitest";
import { purgeCheckpoints, save, snapshotConversations } from "../../src/index.js";
import { sha256 } from "../support/stored.js";
import { checkpointDocument, conversationDocument, fileOf, INDEX, LOCK } from "./support.js";
import { MARKER, NAME, project, requestText, SESSIONS, TIME } from "./support.js";

const PARSER = fileOf("parser");

describe("publish", () => {
  test("lands as one entry and as written, and survives a rebuild", async () => {
    const work = await project();
    const parts = { parser: conversationDocument(), site: conversationDocument("site") };
    expect(await work.publish(await work.request(parts))).toMatchObject({
      status: "published",
      checkpoint: `${SESSIONS}/${NAME}`,
      conversations: ["parser", "site"],
      warnings: [],
    });
    expect(await work.scratch.git("log", "--format=%s", "refs/checkpoints/log")).toBe(
      "Parser split",
    );
    expect((await work.read()).latest.git?.changes).toEqual([]);
    expect(work.scratch.read(PARSER)).toBe(conversationDocument("parser", "Port the lexer", NAME));
    expect(work.scratch.read(`${SESSIONS}/${NAME}`)).toBe(
      checkpointDocument(work.repo.root, ["parser", "site"]),
    );
    const again = await work.publish(
      await work.request({ parser: conversationDocument("parser", "Lex") }),
    );
    expect(again.checkpoint).toBe(`${SESSIONS}/${NAME.replace(".md", "-2.md")}`);
    expect(await work.read()).toMatchObject({ leadText: "Lex", sides: [], items: { length: 2 } });
    expect(await work.validate()).toEqual([]);
    expect(await work.importFiles()).toEqual([]);
    const published = work.files();
    expect((await work.render()).files).toEqual([]);
    work.wipe();
    await work.render();
    expect(work.files()).toEqual(published);
  });

  test("replaces the saves that its writer read, and keeps those that were not rendered", async () => {
    const work = await project();
    await work.say({}, { next: ["Read"] });
    await work.render();
    await work.say({}, { next: ["Unread"] });
    expect((await work.publish()).warnings).toEqual([expect.stringContaining("not rendered")]);
    await work.render();
    expect(await work.validate()).toEqual([]);
    const subjects = (await work.read()).items.map(({ subject }) => subject);
    expect(subjects.sort()).toEqual(["Grammar", "Port the lexer", "Unread"]);
  });

  test("dates the index by its own request, in a rebuild too", async () => {
    const work = await project();
    await work.say({ id: "newer" }, { createdAt: "2030-01-01T00:00:00+00:00" });
    await work.render();
    await work.publish();
    const published = work.files();
    expect(published[INDEX]).toContain(`updated_at: ${TIME}`);
    work.wipe();
    await work.render();
    expect(work.files()).toEqual(published);
  });

  test("gives way to a later save that supersedes one of its decisions", async () => {
    const work = await project();
    await work.publish();
    await save(work.repo, {}, { supersede: ["one module"] });
    await work.render();
    expect(work.scratch.read(PARSER)).not.toContain("one module");
    expect(await work.validate()).toEqual([]);
  });

  test("does not take a section's filler for a decision or a question", async () => {
    const work = await project();
    const request = (await work.request()).replaceAll("- Keep one module.", "None.");
    await work.publish(request.replace("Open loops\n\nNone known.", "Open loops\n\n- N/A"));
    expect(await work.read()).toMatchObject({ decisions: [], latest: { questions: [] } });
  });

  test("drops the row of a purged publication once its file is deleted", async () => {
    const work = await project();
    const { entry } = await work.publish();
    await purgeCheckpoints(work.repo, { id: entry as string });
    for (const path of [PARSER, `${SESSIONS}/${NAME}`]) fs.rmSync(work.scratch.path(path));
    await work.render();
    expect(work.scratch.read(INDEX)).not.toContain("lexer");
    expect(await work.validate()).toEqual([]);
  });

  test("keeps a secret out of the files, and says so", async () => {
    const work = await project();
    const token = ["ghp", "aB3dE5gH7jK9mN1pQ2rS4tU6vW8xY0zA1bC2"].join("_");
    const answer = await work.publish((await work.request()).replace("A smaller parser", token));
    expect(answer).toMatchObject({
      status: "published",
      warnings: [expect.stringContaining("secret")],
    });
    expect(work.scratch.read(PARSER)).not.toContain(token);
    expect((await work.render()).files).toEqual([]);
  });

  test("renders a valid tree once a linked file is gone", async () => {
    const work = await project();
    await work.publish();
    fs.rmSync(work.scratch.path("README.md"));
    await work.render();
    expect(await work.validate()).toEqual([]);
  });

  test("refuses with the protocol's status, and changes nothing", async () => {
    const work = await project();
    const stale = await work.request();
    await work.publish(stale);
    const refuses = async (status: string, text?: string) => {
      const [before, tip] = [
        work.files(),
        await work.scratch.git("rev-parse", "refs/checkpoints/log"),
      ];
      const answer = await work.publish(text, { waitSeconds: 0 });
      expect(answer).toMatchObject({
        status,
        error: expect.any(String),
        details: expect.any(Array),
      });
      expect(work.files()).toEqual(before);
      expect(await work.scratch.git("rev-parse", "refs/checkpoints/log")).toBe(tip);
    };
    const fresh = await work.request();
    await refuses("conflict", stale);
    await refuses("invalid-request", fresh.replace("status: ready", "status: active"));
    await refuses("invalid-request", fresh.replace("  - parser", "  - parser\n  - site"));
    await refuses("request-review-required", fresh.replace("On main.", "It is fully done."));

    work.scratch.write(fileOf("mine"), "# Mine\n");
    const over = (base: string) =>
      requestText(
        [`index_base: sha256:${sha256(work.scratch.bytes(INDEX))}`, `conversation: mine ${base}`],
        checkpointDocument(work.repo.root, ["mine"]),
        { mine: conversationDocument("mine") },
      );
    await refuses("conflict", over("absent"));
    await refuses("ownership-conflict", over(`sha256:${sha256("# Mine\n")}`));
    expect((await snapshotConversations(work.repo, ["mine"])).status).toBe("ownership-conflict");

    work.scratch.write(MARKER, "{}");
    await refuses("recovery-required", fresh);
    work.scratch.write(`${LOCK}/owner.json`, JSON.stringify({ refreshed_unix: Date.now() / 1000 }));
    await refuses("failed", fresh);
    for (const path of [MARKER, LOCK]) fs.rmSync(work.scratch.path(path), { recursive: true });
    work.edit(INDEX, "|------|", "|---|");
    await refuses("conflict");
  });

  test("keeps a row that it cannot read, and then does not sort", async () => {
    const work = await project();
    await work.publish(await work.request({ site: conversationDocument("site") }));
    work.edit(INDEX, /$/, "| a note |\n");
    expect((await work.publish()).status).toBe("published");
    expect(work.scratch.read(INDEX)).toMatch(/\[site\].*\n\| a note \|\n\| \[parser\]/);
  });

  test("rolls the files back when the log cannot be written", async () => {
    const work = await project();
    await work.scratch.git("update-ref", "refs/checkpoints/log/in-the-way", "HEAD");
    expect((await work.publish()).status).toBe("rolled-back");
    expect(work.files()).toEqual({});
  });

  test("names another tool's leftovers, and leaves them", async () => {
    const work = await project();
    const leftover = `.scratch/_conversations/.staging/${"a".repeat(32)}/manifest.json`;
    work.scratch.write(leftover, "{}");
    expect((await work.publish()).status).toBe("published-with-cleanup-warning");
    expect(work.scratch.exists(leftover)).toBe(true);
  });
});

describe("the command", () => {
  test("speaks publisher-v1", async () => {
    const { scratch, repo, request } = await project();
    const run = (...args: Parameters<typeof scratch.run>) => scratch.run("conversation", ...args);
    const snapshot = await run("snapshot", "project", "--conversation", "parser", { cwd: ".." });
    expect(snapshot.stdout).toBe(
      `${JSON.stringify({
        conversations: { parser: { state: "absent" } },
        index: { state: "absent" },
        project: repo.root,
        protocol: "publisher-v1",
        request_headers: ["index_base: absent", "conversation: parser absent"],
        status: "snapshot",
        warnings: [],
      })}\n`,
    );
    const input = await request();
    fs.symlinkSync(scratch.write("../request", input), scratch.path("../link"));
    for (const [args, exit, status] of [
      [["publish", ".", "--request", "../link"], 1, "invalid-request"],
      [["publish", "."], 0, "published"],
      [["publish", ".", "--request", "../request"], 1, "conflict"],
      [["recover", ".", "--wait", "0.5"], 0, "no-recovery-needed"],
      [["recover", "nowhere"], 1, "failed"],
    ] as const) {
      const result = await run(...args, { input });
      expect([result.status, JSON.parse(result.stdout).status]).toEqual([exit, status]);
    }
    for (const args of [["snapshot", "."], ["publish"], ["recover", ".", "--bogus"]]) {
      expect(await run(...args)).toMatchObject({ status: 2, stdout: "" });
    }
  });

  test("saves with flags, lists and validates", async () => {
    const work = await project();
    const { scratch } = work;
    const named = ["--conversation", "parser"];
    await scratch.ok("-m", "Began", ...named, "--next", "Lex", "--next", "Parse");
    await scratch.ok(...named, "--done", "lex", "--waiting-user", "Tabs: yes or no?");
    expect(await scratch.ok("conversation", "list")).toMatch(
      /^parser {2}waiting-user .* Waiting for user: Tabs - yes or no\?\n$/,
    );
    expect((await scratch.run(...named, "--base", "absent")).status).toBe(1);
    expect((await scratch.run("--close", "Shipped")).status).toBe(129);
    expect((await scratch.run("--conversation", "My Parser")).stderr).toContain("'my-parser'");
    await work.render();
    expect(await scratch.run("conversation", "validate")).toMatchObject({ status: 0, stderr: "" });
    work.edit(INDEX, /updated_at: .*/, `updated_at: ${TIME.slice(0, 10)}`);
    expect(await scratch.run("conversation", "validate", ".")).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^ERROR \.scratch\/CONVERSATIONS\.md: updated_at must/),
    });
  });
});
