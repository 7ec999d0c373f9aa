import { expect, test } from "vitest";
import { SKILL_TEXT } from "../../src/agents/skill-text.js";
import { isUneditedSkill, SKILL_NAME, skillFile } from "../../src/agents/skill.js";
import { scratchRepo } from "../support/scratch.js";
import { entries, writeTranscript } from "./support.js";

const blocks = Array.from(SKILL_TEXT.matchAll(/^```sh\n([^]*?)^```$/gm), ([, block]) => block);
const commands = blocks.flatMap((block) => block.trim().split(/(?<!\\)\n/));
const prose = SKILL_TEXT.replace(/^```sh\n[^]*?^```$/gm, "");
const spans = Array.from(prose.matchAll(/`([^`]+)`/g), ([, span]) => span);

test("its front matter is what the agents require", () => {
  const [, name, description] =
    /^---\nname: (.*)\ndescription: (.*)\n---\n/.exec(skillFile()) ?? [];
  expect(name).toBe(SKILL_NAME);
  expect(description.length).toBeLessThanOrEqual(1024);
  expect(description).not.toMatch(/: | #|[<>]/);
});

test("a checkout with other line ends is still unedited", () => {
  expect(isUneditedSkill(skillFile().replaceAll("\n", "\r\n"))).toBe(true);
  expect(isUneditedSkill(skillFile().replace("Resume", "Carry on"))).toBe(false);
});

test("every command and flag in it runs", async () => {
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
