import type { Environment } from "../git/run.js";
import type { Agent } from "./agent.js";
import { COMMON_REPLIES } from "./protocol.js";

/** What entries store for an agent that does not say its name. */
export const UNKNOWN = "unknown";

/** Another agent gets the protocol that most share. Many of them run Claude Code's hooks. */
export function unknownAgent(name: string): Agent {
  const never = (): Promise<never> => Promise.reject(new Error(`'${name}' has no transcripts`));
  return {
    name,
    title: name === UNKNOWN ? "An unknown agent" : name,
    env: { sessionId: "" },
    setUp: () => ({ skills: "", todo: "" }),
    detect: () => undefined,
    replies: COMMON_REPLIES,
    finder: never,
    reader: never,
  };
}

/** Some of these agents are forks, and set a known agent's variables too. */
const MARKERS = {
  AMP_CURRENT_THREAD_ID: "amp",
  ANTIGRAVITY_AGENT: "antigravity",
  AUGMENT_AGENT: "augment",
  CLINE_ACTIVE: "cline",
  CRUSH: "crush",
  GOOSE_TERMINAL: "goose",
  KILO: "kilo",
  QWEN_CODE: "qwen",
};

/** The agents that variables name, other than by a known agent's own. */
export function otherAgents(env: Environment): { name: string; variable: string }[] {
  const marked = Object.entries(MARKERS).flatMap(([variable, name]) =>
    env[variable] ? { name, variable } : [],
  );
  // By a convention, this holds a name and then a version.
  const name = /^[a-z][a-z_-]{0,40}?(?=[_@/-]v?\d|[@/]|$)/.exec(
    env.AI_AGENT?.toLowerCase() ?? "",
  )?.[0];
  const isName = name !== undefined && !/^(?:true|false|yes|no)$/.test(name);
  return isName ? [...marked, { name, variable: "AI_AGENT" }] : marked;
}
