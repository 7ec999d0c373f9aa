import type { AgentEvent, AgentName } from "../names.js";

/** Where an agent keeps its hooks and skills. Paths are from the top of the work tree. */
export interface Profile {
  title: string;
  /** Hooks go in the first, unless another has them already. */
  settings: readonly [string, ...string[]];
  /** Whether the first is one person's, and so not for committing. */
  personal?: true;
  skills: string;
  /** The agent's name for an event, ours, and the timeout in the agent's own unit. */
  hooks: readonly (readonly [theirs: string, ours: AgentEvent, timeout: number])[];
  /** The settings that turn every hook off, with the value that does it. */
  offSwitch?: readonly [path: readonly string[], value: boolean];
  todo: string;
}

export const PROFILES: Record<AgentName, Profile> = {
  claude: {
    title: "Claude Code",
    settings: [".claude/settings.local.json", ".claude/settings.json"],
    personal: true,
    skills: ".claude/skills",
    hooks: [
      ["SessionStart", "start", 10],
      ["Stop", "turn", 10],
      ["PreCompact", "compact", 10],
      ["SessionEnd", "end", 10],
    ],
    offSwitch: [["disableAllHooks"], true],
    todo: "start a new Claude Code session; /hooks there lists the four hooks",
  },
  codex: {
    title: "Codex",
    settings: [".codex/hooks.json"],
    skills: ".agents/skills",
    hooks: [
      ["SessionStart", "start", 10],
      ["Stop", "turn", 10],
      ["PreCompact", "compact", 10],
      ["SessionEnd", "end", 3],
    ],
    todo: "in Codex, trust this project, then trust the four hooks in /hooks; it skips them until then",
  },
  gemini: {
    title: "Gemini CLI",
    settings: [".gemini/settings.json"],
    skills: ".agents/skills",
    hooks: [
      ["SessionStart", "start", 10_000],
      ["AfterAgent", "turn", 10_000],
      ["PreCompress", "compact", 10_000],
      ["SessionEnd", "end", 10_000],
    ],
    offSwitch: [["hooksConfig", "enabled"], false],
    todo: "restart Gemini CLI and trust this folder; it warns once that the project's hooks changed",
  },
  cursor: {
    title: "Cursor",
    settings: [".cursor/hooks.json"],
    skills: ".agents/skills",
    hooks: [
      ["sessionStart", "start", 10],
      ["afterAgentResponse", "turn", 10],
      ["stop", "turn", 10],
      ["preCompact", "compact", 10],
      ["sessionEnd", "end", 10],
    ],
    todo: "in Cursor, trust this workspace and start a new conversation",
  },
};
