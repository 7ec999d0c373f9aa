import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { installAgent, uninstallAgents } from "../../src/index.js";
import { scratchRepo } from "../support/scratch.js";
import { SLOW } from "../support/slow.js";
import { entries, writeTranscript } from "./support.js";

const FILE = ".claude/skills/git-checkpoint/SKILL.md";

async function installed() {
  const repo = await scratchRepo();
  await installAgent(await repo.open(), "claude");
  return repo;
}

const skill = (await installed()).read(FILE);
const blocks = Array.from(skill.matchAll(/^```sh\n([^]*?)^```$/gm), ([, block]) => block);
const commands = blocks.flatMap((block) => block.trim().split(/(?<!\\)\n/));
const prose = skill.replace(/^```sh\n[^]*?^```$/gm, "");
const spans = Array.from(prose.matchAll(/`([^`]+)`/g), ([, span]) => span);

test("its front matter is what the agents require", () => {
  const [, name, description] = /^---\nname: (.*)\ndescription: (.*)\n---\n/.exec(skill) ?? [];
  expect(name).toBe("git-checkpoint");
  expect(description.length).toBeLessThanOrEqual(1024);
  expect(description).not.toMatch(/: | #|[<>]/);
});

test("a checkout with other line ends is still unedited", async () => {
  const isRemoved = async (text: string) => {
    const repo = await installed();
    repo.write(FILE, text);
    // A fresh checkout has no receipt, so only the text can tell.
    rmSync(repo.path(".git/checkpoint"), { recursive: true });
    await uninstallAgents(await repo.open());
    return !repo.exists(FILE);
  };
  expect(await isRemoved(skill.replaceAll("\n", "\r\n"))).toBe(true);
  expect(await isRemoved(skill.replace("Resume", "Carry on"))).toBe(false);
});

test("every command and flag in it runs", SLOW, async () => {
  const repo = await scratchRepo();
  const run = async (command: string) => {
    const { status, stderr } = await repo.exec("sh", "-c", command);
    expect({ command, status, stderr: status ? stderr : "" }).toEqual({
      command,
      status: 0,
      stderr: "",
    });
  };
  repo.write("README.md", "# Token refresh\n");
  await repo.checkpoint("Describe the token refresh");
  await repo.commit("Describe it", { "README.md": "# Token refresh\n" });
  repo.write("lost.ts", "work\n");
  for (const command of commands) await run(command);
  expect((await entries(repo)).map(({ kind }) => kind)).toContain("savepoint");

  await repo.git("clean", "--quiet", "--force");
  for (const span of spans.filter((each) => each.startsWith("git "))) await run(span);
  expect(repo.read("lost.ts")).toBe("work\n");

  const project = repo.dir.replace(/[^a-zA-Z0-9]/g, "-");
  writeTranscript(repo, { path: `${repo.home}/.claude/projects/${project}/claude-1.jsonl` });
  await run(`git checkpoint ${spans.filter((each) => each.startsWith("--")).join(" ")}`);
  expect((await entries(repo))[0]).toMatchObject({ private: true, bestAvailable: true });
});
