import { agentNamed, type AgentName } from "../list.js";
import type { HookSettings, SetUp } from "../set-up.js";

const NO_HOOKS: HookSettings = { files: [".none"], events: [], handler: () => ({}) };

/** What an agent's set-up is in a worktree. */
export function projectSetUp(agent: AgentName): SetUp & { hooks: HookSettings } {
  return { hooks: NO_HOOKS, ...agentNamed(agent).setUp({ global: false, env: {}, home: "" }) };
}
