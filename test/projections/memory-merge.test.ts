import * as fs from "node:fs";
import fc from "fast-check";
import { beforeAll, describe, expect, it } from "vitest";
import { markBlock } from "../../src/formats/markers.js";
import { mergeMemory } from "../../src/formats/memory/merge.js";
import { doctor, initRepository, render, uninstallRepository } from "../../src/index.js";
import type { Repository } from "../../src/index.js";
import { Member } from "../sharing/team.js";
import { LAUNCHER } from "../support/environment.mjs";
import { scratchRepo } from "../support/scratch.js";
import { headingsIn, SAVED_AS } from "./support.js";

const FILE = "MEMORY.md";
const HEAD = "# Memory\n\nKept by the café.\n";

const block = (at: number, day = "2026-03-01", fields = {}) =>
  markBlock("memory", { ids: `id${at}`, at: String(at), ...fields }, [
    `## State Snapshot (${day}, main — Née ${at})\n\n### TLDR\n\n- Same\n\n### Routing\n\nNone.\n\n`,
  ]).join("");
const fileOf = (...parts: (string | number)[]) =>
  parts.map((part) => (typeof part === "number" ? block(part) : part)).join("\n");

describe("merging three versions", () => {
  let repo: Repository;
  beforeAll(async () => void (repo = await (await scratchRepo()).open()));

  async function merged(base: string, ours: string, theirs: string, savedAs = SAVED_AS["UTF-8"]) {
    const sides = { base: savedAs(base), ours: savedAs(ours), theirs: savedAs(theirs) };
    return mergeMemory(repo, sides);
  }

  const NOTES = "## Notes\n\nBy hand\n";
  const BY_HAND = "## State Snapshot (2026-03-02, by hand)\n\nText\n";
  const LATER = block(1, "2026-03-03");
  it.each([
    ["at the end", [HEAD], [HEAD, 2], [HEAD, 3], [HEAD, 3, 2]],
    ["above a section", [HEAD, NOTES], [HEAD, 3, NOTES], [HEAD, 2, NOTES], [HEAD, 3, 2, NOTES]],
    ["in turn", [HEAD, 1], [HEAD, 4, 2, 1], [HEAD, 5, 3, 1], [HEAD, 5, 4, 3, 2, 1]],
    ["below a newer one", [HEAD, 5], [HEAD, 6, 5], [HEAD, 5, 3], [HEAD, 6, 5, 3]],
    ["once when both have it", [HEAD], [HEAD, 3, 2], [HEAD, 2], [HEAD, 3, 2]],
    ["when one side trimmed", [HEAD, 2, 1], [HEAD, 3], [HEAD, 4, 2, 1], [HEAD, 4, 3]],
    ["with a note", [HEAD, 1], [HEAD, 3, "Mine\n", 1], [HEAD, 2, 1], [HEAD, 3, "Mine\n", 2, 1]],
    [
      "round one typed by hand",
      [HEAD, BY_HAND],
      [HEAD, LATER, BY_HAND],
      [HEAD, 2, BY_HAND],
      [HEAD, LATER, BY_HAND, 2],
    ],
  ])("keeps each block whole, %s", async (_, base, ours, theirs, expected) => {
    for (const savedAs of Object.values(SAVED_AS)) {
      expect(await merged(fileOf(...base), fileOf(...ours), fileOf(...theirs), savedAs)).toEqual({
        content: savedAs(fileOf(...expected)),
        conflicted: false,
      });
    }
  });

  it("joins two new files, and follows a change of line ends", async () => {
    const both = await merged("", fileOf(HEAD, 1), fileOf(HEAD, 2));
    expect(String(both?.content)).toBe(fileOf(HEAD, 2, 1));
    const crlf = (text: string) => text.replaceAll("\n", "\r\n");
    const converted = await merged(fileOf(HEAD, 1), crlf(fileOf(HEAD, 2, 1)), fileOf(HEAD, 3, 1));
    expect(String(converted?.content)).toBe(crlf(fileOf(HEAD, 3, 2, 1)));
  });

  it("leaves other text to git, and keeps the blocks out of its conflicts", async () => {
    const side = (word: string, at: number) => fileOf(HEAD, at, `## ${word}\n`);
    const result = await merged(fileOf(HEAD, "## Old\n"), side("Ours", 1), side("Theirs", 2));
    expect([result?.conflicted, String(result?.content)]).toEqual([
      true,
      fileOf(HEAD, 2, 1, "<<<<<<< ours\n## Ours\n=======\n## Theirs\n>>>>>>> theirs\n"),
    ]);
  });

  it("never loses a block or a line that a side added", async () => {
    const edits = fc.array(fc.tuple(fc.nat(4), fc.boolean()), { maxLength: 3 });
    await fc.assert(
      fc.asyncProperty(edits, edits, async (...both) => {
        const base = [HEAD, block(2), block(1), NOTES];
        const added: string[] = [];
        const [ours, theirs] = both.map((changes) => {
          const parts = [...base];
          for (const [at, isBlock] of changes) {
            added.push(isBlock ? block(10 + added.length) : `Typed ${added.length}\n`);
            parts.splice(at, 0, added.at(-1) as string);
          }
          return fileOf(...parts);
        });
        const text = String((await merged(fileOf(...base), ours, theirs))?.content);
        for (const part of [...base, ...added]) expect(text.split(part)).toHaveLength(2);
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});

async function remember(repo: Member, title: string) {
  await repo.save(title);
  await render(await repo.open(), "memory");
}

/** `older` and then `newer` each add a block. The second is checked out. */
async function twoBranches({ init = true, typed = "" } = {}) {
  const { dir, env } = await scratchRepo();
  const repo = new Member(dir, env);
  await repo.commit("Start the memory", { [FILE]: HEAD });
  if (init) await initRepository(await repo.open(), { launcher: LAUNCHER });
  // The hooks are no part of this, and each would start Node.
  await repo.git("config", "core.hooksPath", "/dev/null");
  for (const name of ["older", "newer"]) {
    await repo.git("switch", "--quiet", "-c", name, "main");
    await remember(repo, name);
    if (typed) repo.write(FILE, repo.read(FILE).replace("Kept", `${typed} ${name}`));
    await repo.git("commit", "--quiet", "-am", name);
  }
  return repo;
}

const headlines = (repo: Member) =>
  headingsIn(repo.read(FILE), 2).map((heading) => /(\w+)\)$/.exec(heading)?.[1]);

describe("the merge driver", () => {
  it("serves a merge, a rebase, a cherry-pick and a stash", async () => {
    const repo = await twoBranches();
    const tip = await repo.git("rev-parse", "newer");
    for (const command of ["merge", "rebase", "cherry-pick"]) {
      await repo.git(command, "older");
      expect(headlines(repo), command).toEqual(["newer", "older"]);
      await repo.git("reset", "--quiet", "--hard", tip);
    }
    await repo.git("switch", "--quiet", "main");
    await remember(repo, "stashed");
    await repo.git("stash", "--quiet");
    await repo.git("merge", "--quiet", "older");
    await repo.git("stash", "pop", "--quiet");
    expect(headlines(repo)).toEqual(["stashed", "older"]);
  });

  it("orders blocks that carry no time by their saves", async () => {
    const repo = await twoBranches();
    for (const name of ["newer", "older"]) {
      await repo.git("switch", "--quiet", name);
      await repo.commit("As first released", { [FILE]: repo.read(FILE).replace(/ at=\d+/, "") });
    }
    await repo.git("merge", "newer");
    expect(headlines(repo)).toEqual(["newer", "older"]);
  });

  it("gives git's own conflict when our command is gone or broken", async () => {
    const repo = await twoBranches();
    const command = ".git/checkpoint-hooks/command";
    const PATH = (await repo.git("--exec-path")) + ":/usr/bin:/bin";
    for (const breakIt of [
      () => repo.write(command, "/gone/node\n/gone/launcher\n"),
      () => repo.write(command, `${process.execPath}\n${repo.write("../empty.cjs", "")}\n`),
      () => fs.rmSync(repo.path(".git/checkpoint-hooks"), { recursive: true }),
    ]) {
      breakIt();
      expect((await repo.exec("git", "merge", "older", { env: { PATH } })).status).toBe(1);
      expect(repo.read(FILE)).toMatch(/<<<<<<< ours[^]*— newer[^]*=======[^]*— older/);
      await repo.git("merge", "--abort");
    }
  });

  it("is checked and mended by doctor", async () => {
    const repo = await scratchRepo();
    await initRepository(await repo.open(), { launcher: LAUNCHER });
    const levels = async (fix = false) =>
      (await doctor(await repo.open(), { fix })).findings.map(({ level }) => level);
    const attribute = async () => (await repo.git("check-attr", "merge", FILE)).trim();
    expect(await levels()).toEqual([]);

    fs.rmSync(repo.path(".git/checkpoint-hooks/merge"));
    expect(await levels()).toEqual(["problem"]);
    // This is how the first release left a clone.
    fs.rmSync(repo.path(".git/info/attributes"));
    await repo.git("config", "--remove-section", "merge.checkpoint-memory");
    expect(await levels()).toEqual(["note"]);
    expect(await levels(true)).toEqual(["fixed"]);
    expect(await attribute()).toBe(`${FILE}: merge: checkpoint-memory`);

    repo.write(".gitattributes", `/${FILE} merge=union\n`);
    expect(await levels()).toEqual(["problem"]);
    expect(await levels(true)).toEqual(["fixed"]);
    expect(await attribute()).toBe(`${FILE}: merge: union`);
  });

  it("touches no tracked file, gives way to the user's attribute, and is removed", async () => {
    const repo = await scratchRepo();
    const config = repo.read(".git/config");
    const attributes = async () => {
      await initRepository(await repo.open());
      const listing = await repo.git("check-attr", "merge", FILE, "docs/MEMORY.md", "my notes.md");
      return listing.match(/\S+$/gm);
    };
    const OURS = "checkpoint-memory";
    await repo.git("config", "checkpoint.memoryFile", "my notes.md");
    expect(await attributes()).toEqual([OURS, OURS, OURS]);
    expect(await repo.git("status", "--porcelain")).toBe("");
    expect((await initRepository(await repo.open())).changes).toEqual([]);
    repo.write(".gitattributes", "/MEMORY.md merge=union\n");
    expect(await attributes()).toEqual(["union", OURS, OURS]);
    await repo.git("config", "--unset", "checkpoint.memoryFile");
    await uninstallRepository(await repo.open());
    expect([repo.read(".git/config"), repo.exists(".git/info/attributes")]).toEqual([
      config,
      false,
    ]);
  });
});

describe("render memory in a conflict", () => {
  async function conflicted(options = {}) {
    const repo = await twoBranches({ init: false, ...options });
    expect((await repo.exec("git", "merge", "older")).status).toBe(1);
    return repo;
  }

  it("keeps both sides' blocks, also after one side was checked out", async () => {
    const repo = await conflicted();
    expect((await repo.run("render", "memory", "--check")).status).toBe(1);
    expect(await repo.ok("render", "memory")).toBe(
      "Resolved the conflict in MEMORY.md, keeping both sides' blocks. Now 'git add' it.\n",
    );
    const resolved = repo.read(FILE);
    expect([headlines(repo), resolved.includes("<<<")]).toEqual([["newer", "older"], false]);
    await repo.git("checkout", "--theirs", FILE);
    await render(await repo.open(), "memory");
    expect(repo.read(FILE)).toBe(resolved);
    await remember(repo, "merged");
    expect(headlines(repo)).toEqual(["merged", "newer", "older"]);
  });

  it("writes the line ends that a checkout would", async () => {
    const repo = await twoBranches({ init: false });
    await repo.git("config", "core.autocrlf", "true");
    await repo.exec("git", "rebase", "older");
    await render(await repo.open(), "memory");
    expect(headlines(repo)).toEqual(["newer", "older"]);
    expect(repo.read(FILE)).not.toMatch(/[^\r]\n/);
  });

  it("refuses when a person's text is at stake, and writes nothing", async () => {
    const refuses = async (repo: Member, reason: string) => {
      await repo.save("due");
      const before = repo.read(FILE);
      const { status, stderr } = await repo.run("render", "memory");
      expect([status, stderr, repo.read(FILE)]).toEqual([
        1,
        expect.stringContaining(reason),
        before,
      ]);
    };
    await refuses(await conflicted({ typed: "Run" }), "changed more than our blocks");
    const repo = await conflicted();
    repo.write(FILE, `${repo.read(FILE)}Typed since\n`);
    await refuses(repo, "edited after the merge");
    await repo.git("add", FILE);
    await refuses(repo, "unresolved merge conflict");
  });

  it("takes markers in a fence for an example", async () => {
    const repo = await twoBranches({ init: false });
    repo.write(FILE, `${repo.read(FILE)}\n\`\`\`\n<<<<<<< a\n=======\n>>>>>>> b\n\`\`\`\n`);
    await remember(repo, "later");
    expect(headlines(repo)).toEqual(["later", "newer"]);
  });
});
