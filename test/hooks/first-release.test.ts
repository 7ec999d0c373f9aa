import * as fs from "node:fs";
import { beforeAll, describe, expect, it } from "vitest";
import { Agent, writeTranscript } from "../agents/support.js";
import { buildFirstRelease, hasFirstRelease } from "../support/release.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { SLOW } from "../support/slow.js";
import { script } from "./support.js";

const SECRET = "made-up-credential";
const EVERY_AGENT = ["claude", "codex", "gemini", "cursor"].flatMap((agent) => ["--agent", agent]);

/** Every file and folder that set-up may touch, with its mode and bytes. */
function state(repo: Scratch) {
  const names = fs.readdirSync(repo.dir, { recursive: true }) as string[];
  const watched = names.filter((name) => !/^\.git.(checkpoint($|[^-])|objects|index)/.test(name));
  return watched.sort().map((name) => {
    const stat = fs.lstatSync(repo.path(name));
    return [name, stat.mode, stat.isFile() ? repo.bytes(name).toString("latin1") : ""];
  });
}

function receipts(repo: Scratch) {
  const paths = [".git/checkpoint/agent-setup.json", ".git/checkpoint-hooks/receipt.json"];
  return paths.map((path) => repo.read(path)).join();
}

describe.skipIf(!hasFirstRelease)("what the first release wrote", () => {
  let launcher: string;
  beforeAll(() => void (launcher = buildFirstRelease()), SLOW.timeout);

  async function old(repo: Scratch, words: string[], input?: string) {
    const result = await repo.exec(process.execPath, launcher, ...words, { input });
    expect(result).toMatchObject({ status: 0 });
  }

  it.each(["at once", "after another init"])("uninstalls exactly, %s", async (when) => {
    const repo = await scratchRepo();
    const settings = `{ // mine\r\n\t"env": {"KEY": "${SECRET}"},\r\n\t"hooks": {"AfterAgent": [ ]}\r\n}`;
    repo.write(".gemini/settings.json", settings);
    repo.write(".codex/hooks.json", "\n");
    // That release's manual had users register the server by hand.
    const checkpoint = { command: "git", args: ["checkpoint", "mcp"] };
    repo.write(".mcp.json", JSON.stringify({ mcpServers: { checkpoint } }));
    repo.write(".cursor/hooks.json", '{"version":1}');
    script(repo, ".git/hooks/post-commit", "#!/bin/sh\necho mine");
    script(repo, ".git/hooks/pre-push", "#!/usr/bin/env node\n");
    fs.rmSync(repo.path(".git/info"), { recursive: true, force: true });
    fs.appendFileSync(repo.path(".git/config"), "# no line feed");
    const before = state(repo);

    await old(repo, ["init", "--share-on-push", ...EVERY_AGENT]);
    const copy = Buffer.from(settings).toString("base64");
    expect(receipts(repo)).toContain(copy);
    if (when !== "at once") {
      const { stdout } = await repo.run("doctor");
      expect(stdout).toMatch(/^note +codex: .*lacks our hooks for UserPromptSubmit/m);
      await repo.ok("init", ...EVERY_AGENT);
      expect(await repo.ok("doctor")).not.toContain("lacks");
      for (const text of [copy, SECRET, "KEY"]) expect(receipts(repo)).not.toContain(text);
    }
    await repo.ok("uninstall");
    expect(state(repo)).toEqual(before);
    expect(repo.exists(".git/checkpoint/agent-setup.json")).toBe(false);
  });

  it("gains rules, and gives back the lists that the agent has written since", async () => {
    const repo = await scratchRepo();
    const path = ".claude/settings.local.json";
    await old(repo, ["init", "--agent", "claude"]);
    const permissions = '\n  "permissions": {"allow": [ ], "ask": []}';
    repo.write(path, repo.read(path).replace("{", `{${permissions},`));
    expect(await repo.ok("init", "--agent", "claude")).toContain("allows mcp__checkpoint__save");
    await repo.ok("uninstall");
    expect([repo.read(path), repo.exists(".mcp.json")]).toEqual([`{${permissions}\n}\n`, false]);
  });

  it("of a running session still tells a response from a transcript that lags", async () => {
    const repo = await scratchRepo();
    const agent = new Agent(repo, "cursor");
    const text = "The parser has three faults.";
    await old(repo, ["hook", "start"], JSON.stringify(agent.payload("start")));
    await old(repo, ["hook", "turn"], JSON.stringify(agent.payload("turn", { text })));
    const transcript_path = writeTranscript(repo, { reply: "The lexer has two faults." });
    await agent.send("turn", { hook_event_name: "stop", transcript_path });
    await agent.send("end");
    expect(await repo.ok("show", "--response")).toContain(text);
  });
});
