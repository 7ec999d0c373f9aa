import * as fs from "node:fs";
import { describe, expect, it } from "vitest";
import { addHooks } from "../../src/agents/settings/hooks.js";
import { purgeCheckpoints } from "../../src/index.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { init, problems, uninstall } from "./support.js";

const SETTINGS = ".claude/settings.local.json";
const RECEIPT = "checkpoint/agent-setup.json";
const SECRET = "made-up-credential";
const ORIGINAL = `{ // ${SECRET}\n  "env": {"KEY": "${SECRET}"},\n  "hooks": {"Stop": [ ], "${SECRET}": []}\n}`;

const untracked = (repo: Scratch) => repo.git("status", "--porcelain", "--untracked-files=all");

describe("uninstall", () => {
  it("keeps private files ignored until they are deleted", async () => {
    const repo = await scratchRepo();
    const before = repo.read(".git/info/exclude");
    await init(repo, { agents: ["claude"] });
    await repo.ok("save", "-m", "Private", "--private", "--render", "snapshot");
    repo.write(SETTINGS, repo.read(SETTINGS).replace("{", `{"env": {"KEY": "${SECRET}"},`));
    const said = await repo.ok("uninstall");
    expect(said).toContain(`still keeps snapshot.md, ${SETTINGS} out of commits`);
    expect(said).toContain("'git push --mirror' would publish it");
    expect(await untracked(repo)).toBe("");
    for (const path of ["snapshot.md", SETTINGS]) fs.rmSync(repo.path(path));
    await uninstall(repo);
    expect(repo.read(".git/info/exclude")).toBe(before);
  });

  it("keeps ignoring an oddly named snapshot that only another worktree has", async () => {
    const repo = await scratchRepo();
    await repo.git("config", "checkpoint.snapshotFile", "notes/[é]*.md");
    await init(repo);
    await repo.git("worktree", "add", "../other");
    repo.write("../other/notes/[é]*.md", "Private\n");
    await uninstall(repo);
    expect(await untracked(repo.at("../other"))).toBe("");
  });

  it("keeps ignoring the snapshot that the next save will render", async () => {
    const repo = await scratchRepo();
    await repo.git("config", "checkpoint.render", "snapshot");
    await init(repo);
    await uninstall(repo);
    await repo.ok("save", "-m", "Private", "--private");
    expect([repo.exists("snapshot.md"), await untracked(repo)]).toEqual([true, ""]);
  });
});

describe("the receipt of an agent's set-up", () => {
  it("holds the outline of the settings, and none of their content", async () => {
    const repo = await scratchRepo();
    repo.write(SETTINGS, ORIGINAL);
    await init(repo, { agents: ["claude"] });
    const receipt = JSON.parse(repo.read(`.git/${RECEIPT}`));
    expect(receipt.outlines).toEqual({
      [SETTINGS]: '{"hooks":{"Stop":[ ],"":0},"":0}',
      ".mcp.json": null,
    });
    expect(Object.keys(receipt).sort()).toEqual(["added", "folders", "outlines"]);
    expect(JSON.stringify(receipt)).not.toMatch(new RegExp(`${SECRET}|KEY`));
  });

  const ERASERS: Record<string, (repo: Scratch) => Promise<unknown>> = {
    "any command": (repo) => repo.ok("log"),
    "a commit": (repo) => repo.commit("Go"),
    "a purge": async (repo) => purgeCheckpoints(await repo.open(), { matching: SECRET }),
    "doctor --fix": (repo) => problems(repo, true),
    uninstall,
  };

  it.each(Object.keys(ERASERS))(
    "loses an older, whole copy at %s, in every worktree",
    async (by) => {
      const repo = await scratchRepo();
      await init(repo);
      await repo.git("worktree", "add", "../other");
      const other = repo.at("../other");
      other.write(
        SETTINGS,
        addHooks(ORIGINAL, "claude", ["SessionStart", "Stop", "PreCompact", "SessionEnd"]),
      );
      const before = Buffer.from(ORIGINAL).toString("base64");
      const files = { [SETTINGS]: { before, after: "0" } };
      const path = repo.write(
        `.git/worktrees/other/${RECEIPT}`,
        JSON.stringify({ files, folders: [] }),
      );
      expect(await problems(repo)).toEqual([expect.stringContaining("agent-setup.json")]);
      await ERASERS[by](repo);
      expect(repo.read(path)).not.toContain(before);
      expect(repo.read(path)).not.toContain(SECRET);
      await uninstall(other);
      expect(other.read(SETTINGS)).toBe(ORIGINAL);
    },
  );
});
