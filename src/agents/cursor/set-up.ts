import { join } from "node:path";
import { mcpArguments, mcpServer, sharedSkills, type SetUp, type Target } from "../set-up.js";

// It gets no rules, since a list in permissions.json replaces the one that the user keeps in the app.
export function setUp(target: Target): SetUp {
  const folder = target.global ? join(target.home, ".cursor") : ".cursor";
  const server = { type: "stdio", command: "git", args: mcpArguments(target) };
  const trust = target.global ? "" : "trust this workspace, ";
  return {
    hooks: {
      files: [`${folder}/hooks.json`],
      events: [
        ["sessionStart", "start", 10],
        ["beforeSubmitPrompt", "prompt", 10],
        ["afterAgentResponse", "turn", 10],
        ["stop", "turn", 10],
        ["preCompact", "compact", 10],
        ["sessionEnd", "end", 10],
      ],
      handler: (command, timeout) => ({ command, timeout }),
      version: 1,
    },
    settings: [mcpServer([`${folder}/mcp.json`], "mcpServers", server)],
    skills: sharedSkills(target),
    todo: `in Cursor, ${trust}enable the MCP server 'checkpoint' and start a new conversation`,
  };
}
