import { join } from "node:path";
import { expect, test } from "vitest";
import { readSessionFile } from "../../src/agents/transcripts/read.js";
import { findTranscript } from "../../src/index.js";
import { scratchFolder, scratchRepo } from "../support/scratch.js";
import { jsonl, read } from "./records.js";
import { pi } from "./stores.js";

const { header, user, reply, tool, result, chain } = pi;
const usage = { input: 600, output: 50, cacheRead: 400, cacheWrite: 7 };

test("the last record's branch gives the response, and every branch's tokens count", async () => {
  const records = chain([
    user('<skill name="review" location="/s">\nLong text\n</skill>\n\nthe parser'),
    reply("It has 2 faults.", "stop", { usage }),
    user("Rewrite it"),
    reply("All 9 files are rewritten.", "stop", { usage }),
    { type: "branch_summary", parentId: "r1", summary: "A rewrite was tried" },
    { type: "custom_message", content: "An extension said 1 thing." },
  ]);
  expect(await read([header(), ...records])).toMatchObject({
    ...{ agent: "pi", sessionId: "s1", cwd: "/work", model: "m", response: "It has 2 faults." },
    request: "/skill:review the parser",
    tokens: { input: 1200, output: 100, cacheRead: 800, cacheWrite: 14 },
  });
});

test("a first-version file has no tree, and a compaction makes it partial", async () => {
  const records = [header(), user("Fix it"), { type: "compaction", summary: "So far" }];
  expect(await read(records)).toMatchObject({ coverage: "partial", response: "So far" });
});

test("a message typed during a command steers the turn, and one typed after a crash starts another", async () => {
  const turnOf = async (timestamp: number) => {
    const records = chain([
      ...[
        user("Fix it"),
        tool("a", "bash", { command: "make" }),
        result("a", "", { timestamp: 10 }),
      ],
      ...[user("Use tabs", { timestamp }), reply("", "error", { errorMessage: "Overloaded" })],
    ]);
    const path = scratchFolder().write("s.jsonl", jsonl([header(), ...records]));
    return (await readSessionFile(path)).dialogue.progress.turn;
  };
  expect(await turnOf(5)).toMatchObject({ request: "Fix it", additions: [{ text: "Use tabs" }] });
  expect(await turnOf(15)).toMatchObject({
    request: "Use tabs",
    ending: "failed",
    error: "Overloaded",
  });
});

test("sessions are found wherever Pi is told to keep them, and a neighbour's are not", async () => {
  const repo = await scratchRepo();
  const put = (folder: string, cwd = repo.dir) =>
    repo.write(join(folder, "1_s1.jsonl"), jsonl([header("s1", cwd)]));
  const find = async (env = {}) =>
    findTranscript(await repo.open({ env: { ...repo.env, ...env } }));
  const named = (cwd: string) => `sessions/-${cwd.replaceAll("/", "-")}--`;
  put(join(repo.home, ".pi/agent", named(`${repo.dir}-2`)), `${repo.dir}-2`);
  const moved = put(join(repo.home, "moved", named(repo.path("src"))), repo.path("src"));
  const [flat, local] = [put(join(repo.home, "flat")), put(repo.path(".pi/sessions"))];
  expect(await find()).toBeUndefined();
  expect(await find({ PI_CODING_AGENT_DIR: "~/moved" })).toBe(moved);
  expect(await find({ PI_CODING_AGENT_SESSION_DIR: "~/flat" })).toBe(flat);
  repo.write(".pi/settings.json", '{"sessionDir": ".pi/sessions"}');
  expect(await find()).toBe(local);
});
