import { DECLARATIONS, type AgentName } from "../list.js";

/** @deprecated Use `agentNamed`. */
export const PROFILES = Object.fromEntries(
  DECLARATIONS.map(({ name, title }) => [name, { title }]),
) as Record<AgentName, { title: string }>;
