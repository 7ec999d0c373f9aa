import { join } from "node:path";
import { ALLOWED_COMMANDS, WRITING_FLAG } from "../allowed.js";
import { groupedHandler } from "../protocol.js";
import { mcpArguments, mcpServer, sharedSkills } from "../set-up.js";
import type { OwnFile, SetUp, Target } from "../set-up.js";

export function setUp(target: Target): SetUp {
  const { global, env } = target;
  const home = env.GEMINI_CLI_HOME || target.home;
  const folder = global ? join(home, ".gemini") : ".gemini";
  const settings = `${folder}/settings.json`;
  const server = { command: "git", args: mcpArguments(target), trust: true };
  return {
    hooks: {
      files: [settings],
      events: [
        ["SessionStart", "start", 10_000],
        ["BeforeAgent", "prompt", 10_000],
        ["AfterAgent", "turn", 10_000],
        ["PreCompress", "compact", 10_000],
        ["SessionEnd", "end", 10_000],
      ],
      handler: groupedHandler,
      offSwitch: [["hooksConfig", "enabled"], false],
    },
    settings: [
      {
        ...mcpServer([settings], "mcpServers", server),
        what: "registers, and allows every tool of, the MCP server",
      },
    ],
    // It reads no policy from a project, and one command in `tools.allowed` denies all the others.
    files: global ? [policy(folder)] : [],
    skills: sharedSkills({ ...target, home }),
    todo: global
      ? "restart Gemini CLI"
      : "restart Gemini CLI and trust this folder; it warns once that the project's hooks changed",
  };
}

const policy = (folder: string): OwnFile => ({
  path: `${folder}/policies/git-checkpoint.toml`,
  what: `allows git checkpoint ${ALLOWED_COMMANDS.join(", ")}, without ${WRITING_FLAG}`,
  comment: "#",
  text: () =>
    [
      rule(`commandPrefix = ${JSON.stringify(ALLOWED_COMMANDS.map(withGit))}`, "allow", 100),
      rule(`commandRegex = "${withGit(`.*${WRITING_FLAG}`)}"`, "ask_user", 101),
    ].join("\n"),
});

const withGit = (words: string): string => `git checkpoint ${words}`;

// Plan mode goes on refusing every command, and YOLO mode on allowing them.
const rule = (match: string, decision: string, priority: number): string => `[[rule]]
toolName = "run_shell_command"
${match}
decision = "${decision}"
priority = ${priority}
modes = ["default", "autoEdit"]
`;
