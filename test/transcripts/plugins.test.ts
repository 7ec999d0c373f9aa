import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { entries } from "../agents/support.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";

// `npm run test:agents` runs these files in the real programs. Here a script plays the host.

const ANSWER = "The parser now handles 3 cases.";

async function installed(agent: string) {
  const repo = await scratchRepo();
  await repo.ok("init", "--agent", agent);
  await repo.checkpoint("Earlier", "--decision", "Use an LRU cache");
  return repo;
}

async function host(repo: Scratch, path: string, script: string, env = {}) {
  const url = pathToFileURL(repo.write("../plugin.mjs", repo.read(path)));
  const source = `import * as plugin from "${url}"; const seen = []; ${script}; console.log(JSON.stringify(seen));`;
  const result = await repo.exec(process.execPath, repo.write("../host.mjs", source), { env });
  expect(result).toMatchObject({ status: 0, stderr: "" });
  return JSON.parse(result.stdout);
}

const PI = `
  const on = {};
  plugin.default({ on: (name, handler) => (on[name] = handler) });
  const sessionManager = { getSessionId: () => "s1", getSessionFile() {}, getEntries: () => [] };
  const ask = async () => seen.push((await on.context({ messages: [] }))?.messages[0].content ?? "");
  await on.session_start({}, { cwd: process.cwd(), sessionManager });
  await on.before_agent_start({ prompt: "Fix it" });
  await ask();
  const content = [{ type: "text", text: "${ANSWER}" }];
  await on.agent_end({ messages: [{ role: "assistant", stopReason: "stop", content }] });
  await on.session_before_compact();
  await on.session_compact();
  await ask();
  await on.session_shutdown();
  seen.push(process.env.PI_SESSION_ID)`;

test("Pi's extension briefs the model, saves before a compaction and briefs it again", async () => {
  const repo = await installed("pi");
  const [first, second, id] = await host(repo, ".pi/extensions/git-checkpoint.js", PI);
  expect(first).toContain("Use an LRU cache");
  expect(second).toContain(ANSWER);
  expect(id).toBe("s1");
  expect(await entries(repo)).toMatchObject([
    { automatic: "compact", agent: { name: "pi", sessionId: "s1" } },
    { title: "Earlier" },
  ]);
});

test("a plug-in does no harm where git cannot be run", async () => {
  const repo = await installed("pi");
  const seen = await host(repo, ".pi/extensions/git-checkpoint.js", PI, {
    PATH: repo.path("none"),
  });
  expect(seen).toEqual(["", "", "s1"]);
});

test("OpenCode's plug-in serves the main session, and ties a subagent's commands to it", async () => {
  const repo = await installed("opencode");
  const script = `
    const hooks = await plugin.GitCheckpoint({ directory: process.cwd() });
    for (const info of [{ id: "ses_1" }, { id: "ses_2", parentID: "ses_1" }]) {
      const [input, system, env] = [{ sessionID: info.id }, ["Be good."], {}];
      await hooks.event({ event: { type: "session.created", properties: { info } } });
      await hooks["chat.message"](input, { message: {}, parts: [] });
      await hooks["experimental.chat.system.transform"](input, { system });
      await hooks["shell.env"](input, { env });
      seen.push({ system, env });
    }
    (await import("node:fs")).writeFileSync("new.txt", "a");
    await hooks.dispose()`;
  const env = { OPENCODE_SESSION_ID: "ses_1" };
  expect(await host(repo, ".opencode/plugins/git-checkpoint.js", script)).toEqual([
    { system: [expect.stringMatching(/^Be good\.\n\n[^]*Use an LRU cache/)], env },
    { system: ["Be good."], env },
  ]);
  expect((await entries(repo)).map(({ agent }) => agent?.sessionId)).toEqual(["ses_1", undefined]);
});
