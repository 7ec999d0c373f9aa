import * as fs from "node:fs";
import { delimiter } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { renderedRanges } from "../../src/formats/markers.js";
import { entryNumber, plant } from "../support/records.js";
import { LOG_REF } from "../support/stored.js";
import { fakeToken, headingsIn, isOneInsertion, isRoot, project } from "./support.js";
import { SAVED_AS, withoutMarkers } from "./support.js";

const FILE = "MEMORY.md";

describe("a block", () => {
  it("has all eight sections", async () => {
    const { files } = await project();
    await files.git("branch", "other");
    const start = (await files.git("rev-parse", "HEAD")).slice(0, 7);
    const head = (await files.commit("Serialise refreshes\n\nCloses #12 and #42")).slice(0, 7);
    await files.ok(
      ...["-m", "Race fixed", "--session", "auth", "--finding", "42 tests pass", "--next", "Ship"],
      ...["--changed", "api=✅ a|b\nc", "--issue", "#42 merged", "--routing", "Locks: src/lock.ts"],
      ...["--lesson", "Clocks drift", "--question", "Why?", "--tokens", "48,200", "--cost", "$1"],
    );
    const printed = await files.ok("render", "memory");
    const text = files.read(FILE);
    const [lines, bytes] = [text.split("\n").length - 1, files.bytes(FILE).length];
    expect(printed).toBe(
      `MEMORY.md updated. 0 → ${lines} lines (+${lines}), 0 → ${bytes} bytes (+${bytes}). Headline: 'Race fixed'\n`,
    );
    const rows = withoutMarkers(text).split("\n").filter(Boolean);
    expect(rows).toEqual([
      "# Memory",
      `## State Snapshot (${new Date().toISOString().slice(0, 10)}, auth — Race fixed)`,
      ...["### TLDR", "- Race fixed", "- 42 tests pass", "- Next: Ship"],
      ...["### What changed this session", "| Layer | State |", "|---|---|"],
      "| api | ✅ a\\|b<br>c |",
      `| Commit \`${start}\` | ✅ Start the project |`,
      `| Commit \`${head}\` | ✅ Serialise refreshes |`,
      ...["### Branches at end of session", "| Branch | Head SHA | Status |", "|---|---|---|"],
      `| \`main\` | \`${head}\` | current; no upstream |`,
      `| \`other\` | \`${start}\` | no upstream |`,
      ...["### Issues + PRs touched", "- #42 merged", '- #12, in the commit "Serialise refreshes"'],
      ...["### Routing — where things live now", "- Locks: src/lock.ts"],
      ...["### Lessons / hazards preserved", "- Clocks drift"],
      ...["### Open questions for next orchestrator", "- Why?"],
      ...["### Token cost (this session)", "- Tokens: 48,200 in total", "- Cost: $1"],
    ]);
  });

  it("covers only the user's explicit saves and commits since their last block", async () => {
    const { files, repo, save, render } = await project();
    await files.commit("Old work on #1");
    await save({ title: "first" });
    await render("memory");
    const old = files.read(FILE);
    expect((await render("memory")).changed).toBe(false);

    await files.commit("New work on #2");
    const saved = [await save({ title: "second" }), await save({ title: "third" })];
    await save({ title: "by a hook", automatic: "turn" });
    await save({ title: "by another", author: { name: "B. Developer", email: "b@example.com" } });
    await plant(repo, LOG_REF, [
      entryNumber(1, { author: repo.author(), imported: { format: "memory" } }),
    ]);
    const { added, content } = await render("memory");
    expect(added).toEqual(saved.map(({ id }) => id).reverse());
    const block = String(content).slice(0, renderedRanges(String(content))[0].end);
    expect(block.match(/^- #\d/gm)).toEqual(["- #2"]);
    expect(block).toContain("### Token cost (this session)\n\nnot recorded");
    expect(files.read(FILE)).toBe(`${block}\n${old.slice("# Memory\n\n".length)}`);

    files.write(FILE, old);
    expect((await render("memory")).changed).toBe(false);
    expect((await render("memory", { all: true })).added).toEqual(added);
  });

  it("keeps each author's saves for that author's block", async () => {
    const { files, save, render } = await project();
    const other = { env: { GIT_AUTHOR_EMAIL: "b@example.com" } };
    const { id } = await files.checkpoint("theirs", other);
    await save({ title: "mine" });
    expect((await render("memory")).headline).toBe("mine");
    expect((await files.json("render", "memory", other)).added).toEqual([id]);
  });

  it("is refused when it has nothing to say, unless it is given a headline", async () => {
    const { files, save, render } = await project();
    await save({});
    expect(await files.run("render", "memory")).toMatchObject({ status: 1, stdout: "" });
    expect(files.exists(FILE)).toBe(false);
    expect((await render("memory", { headline: "Closed" })).headline).toBe("Closed");
  });

  it.each(["memory", "session", "quick-start"] as const)(
    "in %s holds nothing private",
    async (name) => {
      const { files, save, render } = await project();
      const leak = `${fakeToken()} in ${files.home}/notes`;
      await save({
        title: "hush",
        session: "hush",
        decisions: ["hush"],
        next: ["hush"],
        private: true,
      });
      await files.commit(`Add ${leak} for #3`, { [`${fakeToken()}.txt`]: "" });
      await save({ title: leak, decisions: [leak], questions: [leak], response: "hush" });
      await save({ title: "hush", patterns: ["hush"], questions: ["hush"], private: true });
      const text = String((await render(name)).content);
      expect(text).toContain("in ~/notes");
      for (const secret of ["hush", fakeToken().slice(4), files.home])
        expect(text).not.toContain(secret);
    },
  );

  it("lists what gh knows when asked, and goes on when gh fails", async () => {
    const { files, save } = await project();
    await save({ title: "x" });
    const withGh = (script: string) => {
      fs.chmodSync(files.write("../bin/gh", `#!/bin/sh\n${script}\n`), 0o755);
      const env = { PATH: files.path("../bin") + delimiter + files.env.PATH };
      return files.run("render", "memory", "--gh", "--stdout", { env });
    };
    const answer = `[ $1 = pr ] && echo '[{"number":5,"title":"Locks","state":"MERGED"}]' || echo '[]'`;
    expect((await withGh(answer)).stdout).toContain("- PR #5 Locks (merged)");
    const failed = await withGh("echo 'please log in' >&2; exit 4");
    expect([failed.status, failed.stderr]).toEqual([0, expect.stringContaining("please log in")]);
  });

  it("lists every pull request, though issues are disabled and colour is forced", async () => {
    const { files, save } = await project();
    await save({ title: "x" });
    const standIn = `#!${process.execPath}
      const { argv, env } = process;
      if (argv[2] === "issue") {
        console.error("the 'a/b' repository has disabled issues");
        process.exit(1);
      }
      const limit = argv.includes("--limit") ? Number(argv[argv.indexOf("--limit") + 1]) : 30;
      const length = Math.min(limit, Number(env.PULL_REQUESTS));
      const items = Array.from({ length }, (_, at) => ({ number: at + 1, title: "T", state: "OPEN" }));
      const isColoured = (env.CLICOLOR_FORCE ?? "0") !== "0" || env.GH_FORCE_TTY;
      console.log((isColoured ? "\\x1b[1;37m" : "") + JSON.stringify(items));`;
    fs.chmodSync(files.write("../bin/gh", standIn), 0o755);
    const PATH = files.path("../bin") + delimiter + files.env.PATH;
    const withPullRequests = (count: number) =>
      files.run("render", "memory", "--gh", "--stdout", {
        env: { PATH, CLICOLOR_FORCE: "1", GH_FORCE_TTY: "80", PULL_REQUESTS: String(count) },
      });
    const { stdout, stderr } = await withPullRequests(45);
    expect([stdout.match(/^- PR #/gm)?.length, stderr]).toEqual([45, ""]);
    expect((await withPullRequests(1200)).stderr).toContain("only the first 1000 pull requests");
  });
});

describe("its place in the file", () => {
  const OLD = "## State Snapshot (2026-01-01, one — old)\n";
  const CASES = [
    [
      "before a snapshot, below a pinned section",
      "# M\n\nIntro\n\n## Pinned\n\n---\n\n",
      `${OLD}\n${OLD}`,
    ],
    [
      "before a snapshot that was typed loosely",
      "# M\n\n## A\n\n",
      "## 📌 **state snapshot** - 1 Jan\n",
    ],
    ["after front matter", "---\nname: m\n---\n\n# 메모\n\n> 소개\n\n", "## 배경\n"],
    ["in a file with no title", "\n", "## Notes\ntext"],
    ["after a fence", `# M\n\n\`\`\`\n${OLD}\`\`\`\n\n`, "## Real\n"],
    ["after a comment", `# M\n\n<!--\n${OLD}\n-->\n\n`, "## Real\n"],
    ["after a quote and a list", "# M\n\n> ## Quoted\n\n- a\n\n  ## Nested\n\n", "## Real\n"],
    ["before an underlined section", "Memory\n======\n\nIntro\n\n", "Notes\n-----\n"],
    ["after an underlined title", "Memory\n------\n\nIntro\n\n", "## Real\n"],
    ["after an intro with a rule under it", "# M\n\nKept by the team.\n---\n\n", "## Real\n"],
    ["last, with no section", "# Memory\n\n- a\n\n### Minor\n\n", ""],
  ];

  it.each(CASES)("is %s, however the file was saved", async (_, before, after) => {
    const { files, save, render } = await project();
    await save({ title: "Née" });
    const block = String((await render("memory", { stdout: true })).content).slice(
      "# Memory\n\n".length,
    );
    for (const savedAs of Object.values(SAVED_AS)) {
      files.write(FILE, savedAs(before + after));
      await render("memory", { all: true });
      expect(files.bytes(FILE)).toEqual(savedAs(before + block + (after && `\n${after}`)));
    }
  });

  it("is a real section of any file, which only gains bytes", async () => {
    const { files, save, render } = await project();
    await save({ title: "Added" });
    const parts = [
      "# M\n",
      "## A\n",
      "```\n",
      "<!--\n",
      "-->",
      "<div>\n",
      "\n",
      "- x",
      "text",
      "\xe9\xff",
    ];
    await fc.assert(
      fc.asyncProperty(fc.array(fc.constantFrom(...parts), { maxLength: 8 }), async (chosen) => {
        const before = Buffer.from(chosen.join(""), "latin1");
        files.write(FILE, before);
        const { content = before } = await render("memory", { stdout: true });
        expect(isOneInsertion(before, content)).toBe(true);
        expect(headingsIn(new TextDecoder().decode(content), 2)[0]).toMatch(
          /^State Snapshot .*Added\)$/,
        );
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});

describe("finding MEMORY.md", () => {
  it("follows the ruled order, then depth, and will not choose between equals", async () => {
    const { files, save, render } = await project();
    await save({ title: "x" });
    const order = ["founder/", "", "docs/", "z/", "a/b/", "a/c/"].map((folder) => folder + FILE);
    await files.commit("Add", Object.fromEntries(order.map((path) => [path, "# M\n"])));
    for (const path of order.slice(0, 4)) {
      expect((await render("memory")).path).toBe(files.path(path));
      fs.rmSync(files.path(path));
    }
    const before = files.fingerprints();
    await expect(render("memory")).rejects.toThrow("'a/b/MEMORY.md' and 'a/c/MEMORY.md'");
    expect([files.fingerprints(), files.warnings]).toEqual([before, []]);
    await files.git("config", "checkpoint.memoryFile", "a/c/MEMORY.md");
    expect(await files.ok("render", "memory")).toMatch(/^a.c.MEMORY.md updated/);
  });

  it("warns of an untracked one and goes on", async () => {
    const { files, save, render } = await project();
    await save({ title: "x" });
    files.write(FILE, "# Memory\n");
    expect((await render("memory")).changed).toBe(true);
    expect(files.warnings).toEqual(["MEMORY.md is untracked"]);
  });

  it.skipIf(isRoot)(
    "gives the system's error for an unwritable one, and keeps the saves due",
    async () => {
      const { files, save, render } = await project();
      await save({ title: "x" });
      fs.chmodSync(files.write(FILE, "# Memory\n"), 0o444);
      await expect(render("memory")).rejects.toThrow("permission denied (EACCES)");
      fs.chmodSync(files.path(FILE), 0o644);
      expect((await render("memory")).added).toHaveLength(1);
    },
  );
});
