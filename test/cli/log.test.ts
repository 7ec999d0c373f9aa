import { beforeAll, expect, test } from "vitest";
import { parseDate } from "../../src/cli/dates.js";
import { save } from "../../src/index.js";
import { scratchRepo } from "../support/scratch.js";
import { onTerminal } from "../support/terminal.js";

let scratch;
let repo;

beforeAll(async () => {
  scratch = await scratchRepo();
  repo = await scratch.open();
  await save(repo, { title: "First", decisions: ["Retry five times"], next: ["Load-test it"] });
  for (const title of ["Turn 1", "Turn 2", "Turn 3"])
    await save(repo, { title, automatic: "turn" });
  await save(repo, { title: "My note", status: "green" }, { supersede: ["five"] });
  await save(repo, { title: "Add the lock", kind: "commit", automatic: "post-commit" });
});

test("--oneline gives an id that still works, and the title", async () => {
  const [, id] = /^([k-z]{8}) First$/m.exec(await scratch.ok("log", "--oneline"));
  expect((await scratch.json("show", id)).title).toBe("First");
});

test("-v adds what each checkpoint says, and marks what is retired", async () => {
  const text = await scratch.ok("log", "-v");
  expect(text).toMatch(/Status: +green\n +Closes: +Superseded \[d-\w+\] Retry five times/);
  expect(text).toMatch(/Decision: Retry five times \[superseded in .*\n +Next: +Load-test it/);
});

test.runIf(process.platform === "linux")("only a terminal gets automatic runs folded", async () => {
  const seen = (flags) => onTerminal(scratch, `git --no-pager checkpoint log --no-color ${flags}`);
  expect(await seen("")).toMatch(
    /My note\n.*Turn 3\n +… 2 more automatic checkpoints .*\n.*First\n$/,
  );
  for (const flags of ["--no-fold", "--json"]) expect(await seen(flags)).toContain("Turn 1");
  expect(await scratch.ok("log")).toContain("Turn 1");
});

test("a bare show leads from the hook's entry to the user's note, but not with --json", async () => {
  expect(await scratch.ok("show")).toMatch(/^commit [^]*Your latest note[^]*My note/);
  const { id, title } = await scratch.json("show");
  expect(title).toBe("Add the lock");
  expect(await scratch.ok("show", id)).not.toContain("My note");
});

const DAY = 86_400_000;
const read = async (text, edge = "start") => (await parseDate(repo, text, edge)).getTime();

test.each([
  ["2026-03-04", "start", "2026-03-04T00:00:00Z"],
  ["2026/03/04", "end", "2026-03-04T23:59:59.999Z"],
  ["2026-3-4", "start", "2026-03-04T00:00:00Z"],
  ["March 4 2026", "start", "2026-03-04T00:00:00Z"],
  ["4 Mar 2026", "end", "2026-03-04T23:59:59.999Z"],
  ["february 2024", "start", "2024-02-01T00:00:00Z"],
  ["february 2024", "end", "2024-02-29T23:59:59.999Z"],
  ["24.03.2026", "start", "2026-03-24T00:00:00Z"],
  ["Thu, 07 Apr 2005 22:13:13 +0200", "start", "2005-04-07T20:13:13Z"],
  ["2026-03-04 10:00:00 +0100", "start", "2026-03-04T09:00:00Z"],
  ["@1700000000", "start", "2023-11-14T22:13:20Z"],
])("the date %j, at its %s, is %s", async (text, edge, expected) => {
  expect(await read(text, edge)).toBe(Date.parse(expected));
});

test.each([
  ["last week", 7],
  ["last.week", 7],
  ["two weeks ago", 14],
  ["3d", 3],
  ["a week ago", 7],
  ["2 days 12 hours ago", 2.5],
])("%j is %d days ago", async (text, days) => {
  expect((Date.now() - (await read(text))) / DAY).toBeCloseTo(days, 2);
});

test.each(["monday", "Mon", "last monday", "monday 9am"])(
  "%j is the latest Monday",
  async (text) => {
    const date = new Date(await read(text));
    expect([date.getUTCDay(), date.getUTCHours()]).toEqual([1, text.endsWith("am") ? 9 : 0]);
    expect(Date.now() - date.getTime()).toBeLessThan(8 * DAY);
  },
);

test.each([
  ["2026-03-01 10:00 PST", "2026-03-01T18:00:00Z"],
  ["1 Mar 2026 10:00 CET", "2026-03-01T09:00:00Z"],
])("%j is in its own zone", async (text, time) => {
  expect(await read(text)).toBe(Date.parse(time));
});

test.each(["mondey", "last wek", "5", "last", "week", "2026-02-30", "2026-13-01", "--all", ""])(
  "%j is refused, where git would take it for now",
  async (text) => {
    await expect(read(text)).rejects.toThrow("cannot read the date");
  },
);
