export { AGENT_EVENTS, isAgentEvent, type AgentEvent } from "./events.js"; // SHIM
export { AGENTS, isAgentName, type AgentName } from "./list.js"; // SHIM
