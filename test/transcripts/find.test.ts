import { mkdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findTranscript } from "../../src/index.js";
import { scratchRepo } from "../support/scratch.js";
import { sha256 } from "../support/stored.js";
import { claude, codex, cursor, gemini, jsonl } from "./records.js";

const dashed = (path: string) => path.replace(/[^a-zA-Z0-9]/g, "-");

async function setUp() {
  const scratch = await scratchRepo({ empty: true });
  let clock = 1_700_000_000;
  /** Each file is newer than the one before. */
  const put = (path: string, ...records: unknown[]) => {
    const written = scratch.write(join(scratch.home, path), jsonl(records));
    utimesSync(written, ++clock, clock);
    return written;
  };
  const claudeAt = (cwd: string, id: string, home = ".claude") =>
    put(
      `${home}/projects/${dashed(cwd)}/${id}.jsonl`,
      claude.user("u", null, "A long paste. ".repeat(30_000), { cwd }),
    );
  return { scratch, put, claudeAt, repo: await scratch.open() };
}

test("finds the newest of this work tree, whichever agent wrote it", async () => {
  const { scratch, put, claudeAt, repo } = await setUp();
  const { dir } = scratch;
  expect(await findTranscript(repo)).toBeUndefined();
  const isNewest = async (path: string) => expect(await findTranscript(repo)).toBe(path);
  const first = claudeAt(dir, "first");
  await isNewest(first);
  await isNewest(claudeAt(join(dir, "src"), "below"));
  const rollout = put(".codex/sessions/2026/01/01/rollout-1-a.jsonl", codex.meta({ cwd: dir }));
  await isNewest(rollout);
  await isNewest(put(".codex/archived_sessions/rollout-1-b.jsonl", codex.meta({ cwd: dir })));
  await isNewest(put(`.gemini/tmp/${sha256(dir)}/chats/session-1.json`, gemini.header()));
  scratch.write(
    join(scratch.home, ".gemini/projects.json"),
    JSON.stringify({ projects: { [dir]: "named" } }),
  );
  await isNewest(put(".gemini/tmp/named/chats/session-2.jsonl", gemini.header()));
  scratch.write(join(scratch.home, ".gemini/tmp/marked/.project_root"), `${dir}\n`);
  await isNewest(put(".gemini/tmp/marked/chats/session-3.jsonl", gemini.header()));
  const project = dashed(dir.replace(/^\//, ""));
  await isNewest(
    put(`.cursor/projects/${project}/agent-transcripts/c/c.jsonl`, cursor("user", "Go")),
  );
  expect(await findTranscript(repo, { sessionId: "first" })).toBe(first);
  expect(await findTranscript(repo, { agent: "codex", sessionId: "1-a" })).toBe(rollout);
});

test("never takes a subagent's, a neighbour's or a nested repository's", async () => {
  const { scratch, put, claudeAt, repo } = await setUp();
  const { dir } = scratch;
  const ours = claudeAt(dir, "ours");
  mkdirSync(scratch.path("vendor/.git"), { recursive: true });
  claudeAt(scratch.path("vendor"), "nested");
  claudeAt(`${dir}-src`, "neighbour");
  const folder = `.claude/projects/${dashed(dir)}`;
  put(
    `${folder}/lossy.jsonl`,
    claude.user("u", null, "Go", { cwd: dir.replace(/.project$/, "_project") }),
  );
  put(`${folder}/agent-1.jsonl`, claude.user("u", null, "Go", { cwd: dir, isSidechain: true }));
  put(`${folder}/empty.jsonl`);
  put(`${folder}/stub.jsonl`, { type: "summary", summary: "A title", leafUuid: "x" });
  put(".codex/sessions/2026/01/01/rollout-1.jsonl", codex.meta({ cwd: `${dir}-2` }));
  put(
    ".codex/sessions/2026/01/01/rollout-2.jsonl",
    codex.meta({ cwd: dir, source: { subagent: {} } }),
  );
  put(".gemini/tmp/project/chats/session-1.jsonl", gemini.header());
  put(
    `.cursor/projects/${dashed(dir.slice(1))}/agent-transcripts/subagents/s.jsonl`,
    cursor("user", "Go"),
  );
  expect(await findTranscript(repo)).toBe(ours);
});

test("follows each agent's own variable for its folder", async () => {
  const { scratch, put, claudeAt } = await setUp();
  const files = {
    CLAUDE_CONFIG_DIR: claudeAt(scratch.dir, "s", "moved"),
    CODEX_HOME: put("moved/sessions/2026/01/01/rollout-1.jsonl", codex.meta({ cwd: scratch.dir })),
    GEMINI_CLI_HOME: put(
      `moved/.gemini/tmp/${sha256(scratch.dir)}/chats/session-1.jsonl`,
      gemini.header(),
    ),
  };
  for (const [name, path] of Object.entries(files)) {
    const env = { ...scratch.env, [name]: join(scratch.home, "moved") };
    expect(await findTranscript(await scratch.open({ env }))).toBe(path);
  }
});
