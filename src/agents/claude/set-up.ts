import { join } from "node:path";
import { ALLOWED_COMMANDS, ALLOWED_TOOLS, WRITING_FLAG } from "../allowed.js";
import { groupedHandler } from "../protocol.js";
import { MCP_NAME, mcpArguments, mcpServer, type SetUp, type Target } from "../set-up.js";

export function setUp(target: Target): SetUp {
  const { global, env, home } = target;
  const folder = global ? env.CLAUDE_CONFIG_DIR || join(home, ".claude") : ".claude";
  const shared = `${folder}/settings.json`;
  const own = global ? shared : `${folder}/settings.local.json`;
  const alsoIn = global ? [] : [shared];
  const servers = global ? join(env.CLAUDE_CONFIG_DIR || home, ".claude.json") : ".mcp.json";
  // The space before the star ends the word.
  const commands = ALLOWED_COMMANDS.map((words) => `Bash(git checkpoint ${words} *)`);
  const tools = ALLOWED_TOOLS.map((tool) => `mcp__${MCP_NAME}__${tool}`);
  const allow = { files: [own], alsoIn, what: "allows", at: ["permissions", "allow"] } as const;
  const asked = [`Bash(git checkpoint *${WRITING_FLAG}*)`];
  return {
    hooks: {
      files: [own, ...alsoIn],
      events: [
        ["SessionStart", "start", 10],
        ["UserPromptSubmit", "prompt", 10],
        ["Stop", "turn", 10],
        ["PreCompact", "compact", 10],
        ["SessionEnd", "end", 10],
      ],
      handler: groupedHandler,
      offSwitch: [["disableAllHooks"], true],
    },
    settings: [
      { ...allow, items: commands },
      { ...allow, items: tools, forTools: true },
      { files: [own], alsoIn, what: "asks before", at: ["permissions", "ask"], items: asked },
      mcpServer([servers], "mcpServers", { command: "git", args: mcpArguments(target) }),
    ],
    skills: `${folder}/skills`,
    personal: [own],
    todo: global
      ? "start a new Claude Code session; /hooks there lists the five hooks"
      : "start a new Claude Code session in this folder, and approve the MCP server 'checkpoint'",
  };
}
