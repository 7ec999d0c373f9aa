import { defineCommand } from "../command.js";

export default defineCommand({
  summary: "serve checkpoints to a coding agent over MCP",
  usage: ["[--global]"],
  description: `Runs a Model Context Protocol server on standard input and output until the client
    hangs up. Its tools are \`save\`, \`resume\`, \`decisions\`, \`status\`, \`search\`, \`show\`,
    \`why\` and \`savepoint\`, and no result is longer than 20,000 characters. It cannot push,
    forget, restore or rewind.

    It works on the repository that it is started in. \`init --agent\` registers it. Give any other
    client the command \`git\` with the
    arguments \`checkpoint mcp\`, or \`-C <folder> checkpoint mcp\`.`,
  flags: {
    global: { type: "switch", help: "offer no tools in a repository where init has not run" },
  },
  examples: [["mcp", "Serve the current repository"]],
  async run({ reporter }, { flags }) {
    const { serve } = await import("../../mcp/server.js");
    await serve(reporter, flags.global);
  },
});
