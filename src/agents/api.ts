export { currentAgent, type CurrentAgent } from "./current.js";
export { AGENTS, inspectAgents, installAgent, uninstallAgents } from "./install.js";
export type { AgentName, AgentSetup, AgentSetupOptions, InstalledAgent } from "./install.js";
