import { expect, test } from "vitest";
import { inferCategory, inferFunction, inferKeywords } from "../../src/formats/savepoints/infer.js";
import { dropSavepoint } from "../../src/index.js";
import { scratchRepo } from "../support/scratch.js";

test.each([
  ["We decided to fix the layout", "decision"],
  ["Chose SQLite", "decision"],
  ["I went with one lock", "decision"],
  ["Fixing the design", "debugging"],
  ["Two BUGS in the broken build", "debugging"],
  ["The plan is off-track", "drift_detected"],
  ["Layouts nest", "architecture"],
  ["Styled by hand", "design_note"],
  ["Our workflows differ", "process"],
  ["I realised it late", "insight"],
  ["The prefix of a fixture in the debugger", "system_logic"],
  ["An undecided broker designates the processor infrastructure", "system_logic"],
  ["A stylesheet for the préfix and fixé", "system_logic"],
])("the category of %j is %s", (content, category) => {
  expect(inferCategory(content)).toBe(category);
});

test.each([
  ["The schema has drifted", "drift_detected"],
  ["Reversing our decision on tabs", "revision"],
  ["We changed our minds about the cache", "revision"],
  ["This replaces the earlier decision", "revision"],
  ["The list is reversed in a driftwood fashion", "declaration"],
])("the function of %j is %s", (content, role) => {
  expect(inferFunction(content)).toBe(role);
});

test.each([
  [
    "We decided to keep sessions in Redis because auth.ts is stateless",
    ["sessions", "redis", "auth.ts", "stateless"],
  ],
  ["Fix the parser", ["fix", "parser"]],
  ["キャッシュの設計を変更する", ["キャッシュ", "設計", "変更"]],
  ["It is what it is", []],
])("the keywords of %j", (content, keywords) => {
  expect(inferKeywords(content)).toEqual(keywords);
});

test("refuses what could not be read back", async () => {
  const repo = await (await scratchRepo()).open();
  const drop = (content: string) => dropSavepoint(repo, { content });
  await expect(drop(" \n")).rejects.toThrow("no content");
  await expect(drop("[your sentence here]")).rejects.toThrow("placeholder");
  await expect(drop("word ".repeat(4000))).rejects.toThrow("longer than the limit");
});
