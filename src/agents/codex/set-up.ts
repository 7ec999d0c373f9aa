import { join } from "node:path";
import { groupedHandler } from "../protocol.js";
import { mcpArguments, mcpServer, sharedSkills, type SetUp, type Target } from "../set-up.js";

// It gets no rules. One that allows a command also takes it out of the sandbox, and cannot leave out
// a flag. Reading works inside the sandbox, and the MCP server saves without asking.
export function setUp(target: Target): SetUp {
  const { global, env, home } = target;
  const folder = global ? env.CODEX_HOME || join(home, ".codex") : ".codex";
  const server = { command: "git", args: mcpArguments(target) };
  const trust = global ? "" : "trust this project, then ";
  return {
    hooks: {
      files: [`${folder}/hooks.json`],
      events: [
        ["SessionStart", "start", 10],
        ["UserPromptSubmit", "prompt", 10],
        ["Stop", "turn", 10],
        ["PreCompact", "compact", 10],
        ["SessionEnd", "end", 3],
      ],
      handler: groupedHandler,
      mainWorktreeOnly: true,
    },
    settings: [mcpServer([`${folder}/config.toml`], "mcp_servers", server)],
    skills: sharedSkills(target),
    todo: `in Codex, ${trust}trust the five hooks in /hooks; it skips them until then`,
  };
}
