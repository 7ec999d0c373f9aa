import type { Environment } from "../git/run.js";
import { UserError } from "../support/errors.js";
import { defined, isObject, tryParseJson } from "../support/json.js";
import { decodeText } from "../support/text.js";
import type { Confidence } from "./agent.js";
import { agentNamed, DECLARATIONS, isAgentName, type AgentName } from "./list.js";
import { commonFacts, firstText, type PayloadFacts, type RawPayload } from "./protocol.js";

export interface Payload extends PayloadFacts {
  agent: AgentName;
  sessionId: string;
  /** True when the agent ran a hook from another agent's settings. */
  borrowed: boolean;
}

const MAX_NAME_LENGTH = 256;

/** `named` is the agent whose settings ran the hook, which is not always the one that is running. */
export function parsePayload(bytes: Buffer, env: Environment, named?: string): Payload {
  const raw = tryParseJson(decodeText(bytes));
  if (!isObject(raw)) {
    throw new UserError("the hook's input is not a JSON object", {
      hint: "an agent runs this command with its payload on standard input",
    });
  }
  const agent = agentNamed(detectAgent(raw, env, named));
  const facts = { ...commonFacts(raw), ...defined(agent.readPayload?.(raw, env) ?? {}) };
  const short = (name: string | undefined): string | undefined => name?.slice(0, MAX_NAME_LENGTH);
  return {
    ...facts,
    agent: agent.name,
    borrowed: isAgentName(named) && named !== agent.name,
    sessionId: short(facts.sessionId) ?? `${agent.name}-unidentified`,
    project: firstText(facts.project, agent.env.project && env[agent.env.project]),
    model: short(facts.model),
    cause: short(facts.cause),
    turnId: short(facts.turnId),
    subagent: facts.subagent || isSubagentPath(firstText(raw.transcript_path)),
  };
}

function detectAgent(raw: RawPayload, env: Environment, named?: string): AgentName {
  const first = (confidence: Confidence): AgentName | undefined =>
    DECLARATIONS.find((agent) => agent.detect(raw, env) === confidence)?.name;
  const given = isAgentName(named) ? named : undefined;
  const found =
    first("certain") ?? given ?? first("likely") ?? first("possible") ?? first("fallback");
  if (found) return found;
  throw new UserError("the hook's input is not from a known agent", { hint: "give --agent" });
}

/** The agent may only be a guess, so every agent's pattern is tried. */
function isSubagentPath(path = ""): boolean {
  const end = path.slice(-200).replaceAll("\\", "/");
  return DECLARATIONS.some(({ subagent }) => subagent?.path?.test(end));
}
