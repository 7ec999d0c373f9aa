import { join } from "node:path";
import type { Agent } from "../agent.js";
import { ALLOWED_TOOLS } from "../allowed.js";
import { COMMON_REPLIES, firstText } from "../protocol.js";
import {
  MCP_NAME,
  mcpArguments,
  mcpServer,
  sharedSkills,
  type SetUp,
  type Target,
} from "../set-up.js";
import { databasePath } from "./home.js";

export const opencode: Agent<"opencode"> = {
  name: "opencode",
  title: "OpenCode",
  // Our plug-in sets the first.
  env: { sessionId: "OPENCODE_SESSION_ID", marker: "OPENCODE" },
  setUp,
  detect: (raw) => (raw.agent === "opencode" ? "certain" : undefined),
  readPayload(raw, env) {
    const id = firstText(raw.session_id);
    return { transcriptPath: firstText(raw.transcript_path, id && `${databasePath(env)}#${id}`) };
  },
  replies: { ...COMMON_REPLIES, brief: (additionalContext) => ({ additionalContext }) },
  finder: () => import("./find.js"),
  reader: () => import("./reader.js"),
};

function setUp(target: Target): SetUp {
  const { global, env, home } = target;
  const own = join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode");
  const place = (name: string): string => (global ? join(own, name) : name);
  const files = [place("opencode.json"), place("opencode.jsonc")] as const;
  // Shell commands get no rules. Ours would replace a `"bash": "ask"` in another of its files.
  const rules = ALLOWED_TOOLS.map((tool) => [`${MCP_NAME}_${tool}`, "allow"] as const);
  return {
    plugin: {
      path: global
        ? join(own, "plugins", "git-checkpoint.js")
        : ".opencode/plugins/git-checkpoint.js",
      what: "the plug-in for OpenCode",
      comment: "//",
      text: async () => (await import("./plugin.js")).pluginText(target),
    },
    settings: [
      // OpenCode would add this itself, and `uninstall` could then not take the file away.
      { files, what: "sets", at: [], members: { $schema: "https://opencode.ai/config.json" } },
      mcpServer(files, "mcp", { type: "local", command: ["git", ...mcpArguments(target)] }),
      {
        files,
        what: "allows",
        at: ["permission"],
        members: Object.fromEntries(rules),
        forTools: true,
        impliedBy: "allow",
      },
    ],
    skills: sharedSkills(target),
    todo: "restart OpenCode",
  };
}
