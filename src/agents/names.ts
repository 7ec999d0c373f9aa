export const AGENTS = ["claude", "codex", "gemini", "cursor"] as const;
export type AgentName = (typeof AGENTS)[number];

export const AGENT_EVENTS = ["start", "turn", "compact", "end"] as const;
export type AgentEvent = (typeof AGENT_EVENTS)[number];

export function isAgentName(name: unknown): name is AgentName {
  return (AGENTS as readonly unknown[]).includes(name);
}

export function isAgentEvent(name: unknown): name is AgentEvent {
  return (AGENT_EVENTS as readonly unknown[]).includes(name);
}
