import type { Environment } from "../git/run.js";
import type { Agent } from "./agent.js";
import { claude } from "./claude/agent.js";
import { codex } from "./codex/agent.js";
import { copilot } from "./copilot/agent.js";
import { cursor } from "./cursor/agent.js";
import { gemini } from "./gemini/agent.js";
import { opencode } from "./opencode/agent.js";
import { pi } from "./pi/agent.js";
import { otherAgents, unknownAgent } from "./unknown.js";

/** Where two agents fit a payload or a record equally well, the earlier one is taken. */
export const DECLARATIONS = [claude, codex, gemini, cursor, copilot, opencode, pi] as const;

export type AgentName = (typeof DECLARATIONS)[number]["name"];

export const AGENTS: readonly AgentName[] = DECLARATIONS.map(({ name }) => name);

/** The variables in which agents name the folder that they were started in. */
export const PROJECT_VARIABLES = DECLARATIONS.flatMap(({ env }) => env.project ?? []).sort();

export function isAgentName(name: unknown): name is AgentName {
  return (AGENTS as readonly unknown[]).includes(name);
}

export function agentNamed(name: string): Agent {
  return DECLARATIONS.find((agent) => agent.name === name) ?? unknownAgent(name);
}

/** The agent that gave an MCP server this name for itself. */
export function agentOfClient(client: string): AgentName | undefined {
  // Only whole words count: "pi" is in "copilot", and in "api".
  const words = `-${client.toLowerCase().replace(/[^a-z0-9]+/g, "-")}-`;
  return DECLARATIONS.find(({ name, mcpClient = name }) => words.includes(`-${mcpClient}-`))?.name;
}

/** The agents that have left a variable of theirs, and that are not in this list. */
export function unknownAgents(env: Environment): ReturnType<typeof otherAgents> {
  return otherAgents(env).filter(({ name }) => !isAgentName(name) && !agentOfClient(name));
}
