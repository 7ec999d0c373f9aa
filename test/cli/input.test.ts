import { truncateSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { scratchRepo } from "../support/scratch.js";

let untouched;

beforeAll(async () => {
  untouched = await scratchRepo();
  truncateSync(untouched.write("../huge.md", ""), 64 * 2 ** 20 + 1);
});

test.each([
  [["lgo"], "", 129, "'lgo' is not a git checkpoint command; did you mean 'log'?"],
  [["fixed the race"], "", 129, "pass a title with -m"],
  [["-m", "fixed", "the", "race"], "", 129, "unexpected argument 'the'"],
  [["--findings", "x"], "", 129, "unknown option '--findings'; did you mean '--finding'?"],
  [["--constructor"], "", 129, "unknown option"],
  [["--__proto__", "x"], "", 129, "unknown option"],
  [["-x"], "", 129, "unknown option '-x'"],
  [["-m"], "", 129, "'--message' needs a value"],
  [["--pin=yes"], "", 129, "'--pin' takes no value"],
  [["restore", "-n5"], "", 129, "'--dry-run' takes no value"],
  [["push", "-nf"], "", 129, "unknown option '-f'"],
  [["--no-status"], "", 129, "unknown option '--no-status'"],
  [["-m", "x", "--$0", "y"], "", 129, "unknown option"],
  [["-m", "x", "--_", "y"], "", 129, "unknown option"],
  [["log", "-hx"], "", 129, "unknown option"],
  [["--no-render"], "", 129, "unknown option '--no-render'"],
  [["--get-yargs-completions"], "", 129, "unknown option"],
  [["--json", "log"], "", 129, "unexpected argument 'log'"],
  [["search"], "", 129, "'search' needs an argument"],
  [["search", "help"], "", 1, "no checkpoint matches 'help'"],
  [["search", "--pin"], "", 129, "unknown option '--pin'"],
  [["search", "--json", "false", "007", "--", "-h"], "", 1, "matches 'false 007 -h'"],
  [["--status", "a", "--status", "b"], "", 129, "given more than once"],
  [["--render", "nope"], "", 129, "use one of: snapshot"],
  [["log", "-n", "few"], "", 129, "give a whole number"],
  [["log", "--since", "01/02/2026"], "", 129, "cannot read the date '01/02/2026'"],
  [["show"], "", 1, "there are no checkpoints yet"],
  [["--response-file", "absent.md"], "", 128, "cannot read 'absent.md': no such file or directory"],
  [["--response-file", "../huge.md"], "", 128, "larger than the limit of 64 MiB"],
  [["--input", "-", "--response-file", "-"], "", 129, "cannot both read standard input"],
  [["--input", "-"], "", 128, "standard input is empty"],
  [["--input", "-"], '{"title": "a",\n}', 128, "is not valid JSON"],
  [["--input", "-"], "[]", 128, "is not a JSON object"],
  [["--input", "-"], '{"titel": "a"}', 128, "unknown field 'titel'; did you mean 'title'?"],
  [["--input", "-"], '{"git": {"brnch": "a"}}', 128, "unknown field 'git.brnch'"],
  [["--input", "-"], '{"next": "a"}', 128, "'next' must be a list in square brackets"],
  [["--input", "-"], '{"createdAt": "2026-02-30"}', 128, "'createdAt' must be an ISO 8601 time"],
  [["--input", "-"], '{"format": 2}', 128, "upgrade git-checkpoint"],
])("%j with %j gets one line and saves nothing", async (args, input, status, message) => {
  const result = await untouched.run(...args, { input });
  expect(result).toMatchObject({ status, stdout: "", stderr: expect.stringContaining(message) });
  expect(result.stderr).toMatch(/^(error|fatal): .*\n$/);
  expect(await untouched.git("for-each-ref", "refs/checkpoints")).toBe("");
});

const json = '{\r\n"title": "Café — 認証",\r\n"status": null\r\n}\r\n';

test.each([
  ["UTF-8 with a BOM", Buffer.from(`\ufeff${json}`)],
  ["UTF-16 from PowerShell", Buffer.from(`\ufeff${json}`, "utf16le")],
  ["UTF-16 without a BOM", Buffer.from(json, "utf16le")],
  ["big-endian UTF-16", Buffer.from(`\ufeff${json}`, "utf16le").swap16()],
])("JSON in %s reads as the clean file does", async (_, input) => {
  expect((await (await scratchRepo()).json("save", "--input", "-", { input })).title).toBe(
    "Café — 認証",
  );
});

test("text arrives as it was typed, and flags win over JSON", async () => {
  const repo = await scratchRepo();
  const typed = ["--force", "007", '"quoted"', "--", "a=b", "-m", "true", "1e3", "-h", "-5"];
  const args = [
    ...typed.flatMap((text) => ["--finding", text]),
    ...typed.map((text) => `--next=${text}`),
  ];
  const input = JSON.stringify({ title: "Loses", lessons: ["stays"] });
  expect(await repo.json("save", "-m-5 degrees", ...args, "--input", "-", { input })).toMatchObject(
    {
      title: "-5 degrees",
      findings: typed,
      next: typed,
      lessons: ["stays"],
    },
  );
});

test("short flags, empty values and negated switches mean what they do in git", async () => {
  const repo = await scratchRepo();
  const flags = ["--next=", "--private", "--no-private", "--json"];
  const first = JSON.parse(await repo.ok("-m", "log", ...flags));
  expect(first).toMatchObject({ title: "log", next: [] });
  expect(first.private).toBeFalsy();
  await repo.ok("-m=help");
  for (const count of [["-1"], ["-n1"], ["-n", "1"], ["--max-count=1"]]) {
    expect(await repo.lines("log", ...count)).toMatchObject([{ title: "=help" }]);
  }
});

test("what the JSON leaves out is not invented, and a date keeps its offset", async () => {
  const repo = await scratchRepo();
  const input = JSON.stringify({
    createdAt: "2026-06-09 22:47:00 -0700",
    git: { branch: "x" },
    tokens: { total: null },
  });
  expect(await repo.ok("--input", "-", { input })).toContain(
    "Git: x @ unavailable — changes unavailable\n",
  );
  expect((await repo.json("show")).createdAt).toBe("2026-06-09T22:47:00-07:00");
});
