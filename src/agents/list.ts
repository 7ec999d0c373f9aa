import type { Agent } from "./agent.js";
import { claude } from "./claude/agent.js";
import { codex } from "./codex/agent.js";
import { cursor } from "./cursor/agent.js";
import { gemini } from "./gemini/agent.js";

/** Where two agents fit a payload or a record equally well, the earlier one is taken. */
export const DECLARATIONS = [claude, codex, gemini, cursor] as const;

export type AgentName = (typeof DECLARATIONS)[number]["name"];

export const AGENTS: readonly AgentName[] = DECLARATIONS.map(({ name }) => name);

/** The variables in which agents name the folder that they were started in. */
export const PROJECT_VARIABLES = DECLARATIONS.flatMap(({ env }) => env.project ?? []).sort();

export function isAgentName(name: unknown): name is AgentName {
  return (AGENTS as readonly unknown[]).includes(name);
}

export function agentNamed(name: AgentName): Agent<AgentName> {
  return DECLARATIONS[AGENTS.indexOf(name)] as Agent<AgentName>;
}

/** The agent that gave an MCP server this name for itself. */
export function agentOfClient(client: string): AgentName | undefined {
  const given = client.toLowerCase();
  return DECLARATIONS.find(({ name, mcpClient = name }) => given.includes(mcpClient))?.name;
}
