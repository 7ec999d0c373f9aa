export const AGENT_EVENTS = ["start", "prompt", "turn", "compact", "end"] as const;
export type AgentEvent = (typeof AGENT_EVENTS)[number];

export function isAgentEvent(name: unknown): name is AgentEvent {
  return (AGENT_EVENTS as readonly unknown[]).includes(name);
}
