import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadAllCommands } from "../../src/cli/registry.js";
import { PROJECT } from "../support/environment.mjs";
import { scratchFolder } from "../support/scratch.js";
import { manPage, markdownManual } from "./manual.js";

const commands = await loadAllCommands();
const filesIn = (folder, ending) =>
  readdirSync(join(PROJECT, folder), { recursive: true }).flatMap((name) =>
    name.endsWith(ending) ? join(PROJECT, folder, name) : [],
  );

test("the man page and docs/commands.md match the commands", async () => {
  await expect(manPage(commands)).toMatchFileSnapshot("../../docs/git-checkpoint.1");
  await expect(markdownManual(commands)).toMatchFileSnapshot("../../docs/commands.md");
});

test("every command's -h has its usage and an example", async () => {
  const folder = scratchFolder();
  const overview = await folder.ok("-h");
  for (const [name] of commands) {
    expect(overview).toContain(`\n  ${name} `);
    expect(await folder.ok(name, "-h")).toMatch(/^usage: git checkpoint [^]*\nExamples:\n {2}# \w/);
  }
  expect(await folder.ok("help", "log")).toBe(await folder.ok("log", "--help"));
});

test("every setting that the source reads is in the manual", () => {
  const source = filesIn("src", ".ts")
    .map((file) => readFileSync(file, "utf8"))
    .join("");
  const read = source.match(/(?<=config\.\w+\(\s*")checkpoint\.\w+|(?<=env\.)GIT_CHECKPOINT_\w+/g);
  const manual = markdownManual(commands);
  expect(read.filter((name) => !manual.includes(`| \`${name}`))).toEqual([]);
});
