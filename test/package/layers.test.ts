import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { scratchFolder } from "../support/scratch.js";

const CHECK = new URL("../../bin/check-imports.mjs", import.meta.url);

async function check(files: Record<string, string>) {
  const folder = scratchFolder();
  for (const [path, text] of Object.entries(files)) folder.write(`src/${path}`, text);
  const { status, stderr } = await folder.exec(process.execPath, fileURLToPath(CHECK));
  return { status, stderr };
}

it("accepts imports that point down", async () => {
  const files = { "actions/a.ts": 'import "../log/b.js";', "log/b.ts": "" };
  expect(await check(files)).toEqual({ status: 0, stderr: "" });
});

it("refuses a dynamic import that points up", async () => {
  const files = { "actions/a.ts": "", "log/b.ts": 'await import("../actions/a.js");' };
  expect(await check(files)).toEqual({
    status: 1,
    stderr: "log/b.ts imports actions/a.ts, which is above it\n",
  });
});

it("refuses a cycle between folders of one layer, also through a type", async () => {
  const { status, stderr } = await check({
    "actions/one/a.ts": 'import "../two/b.js";',
    "actions/two/c.ts": 'import type { D } from "../one/d.js";',
  });
  expect(status).toBe(1);
  expect(stderr).toContain("actions/one/ is in a cycle");
});
