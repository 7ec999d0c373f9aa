import { isAbsolute, relative, sep } from "node:path";
import type { Environment } from "../git/run.js";
import { UserError } from "../support/errors.js";
import { defined, isObject, tryParseJson } from "../support/json.js";
import { decodeText } from "../support/text.js";
import type { Confidence } from "./agent.js";
import { agentNamed, DECLARATIONS, isAgentName, unknownAgents, type AgentName } from "./list.js";
import { commonFacts, firstText, type PayloadFacts, type RawPayload } from "./protocol.js";
import { UNKNOWN } from "./unknown.js";

export interface Payload extends PayloadFacts {
  /** It may be one that we do not know. */
  agent: string;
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
    borrowed: isAgentName(named) && isAgentName(agent.name) && named !== agent.name,
    sessionId: short(facts.sessionId) ?? `${agent.name}-unidentified`,
    project: firstText(facts.project, agent.env.project && env[agent.env.project]),
    model: short(facts.model),
    cause: short(facts.cause),
    turnId: short(facts.turnId),
    subagent: facts.subagent || isSubagentPath(firstText(raw.transcript_path)),
  };
}

function detectAgent(raw: RawPayload, env: Environment, named?: string): string {
  const first = (confidence: Confidence): AgentName | undefined =>
    DECLARATIONS.find((agent) => agent.detect(raw, env) === confidence)?.name;
  if (named && !isAgentName(named)) return /^[\w.-]{1,64}$/.test(named) ? named : UNKNOWN;
  const certain = first("certain");
  if (certain) return certain;
  const found = named || (first("likely") ?? first("possible") ?? first("fallback"));
  return found && !isImitation(raw, env, found, !!named) ? found : UNKNOWN;
}

/** Many agents speak Claude Code's protocol and run its hooks, and forks speak their origin's. */
function isImitation(raw: RawPayload, env: Environment, name: string, isNamed: boolean): boolean {
  const path = firstText(raw.transcript_path);
  const keeper = path && keeperOf(path, env, name);
  if (keeper === "another") return true;
  // This is the verdict of an agent whose payloads have no field of their own.
  const isPlain = agentNamed(name).detect(raw, env) === "fallback";
  // A known agent may have inherited the other's variables, but then it names its own folder.
  if ((isPlain || !isNamed) && keeper !== "itself" && unknownAgents(env).length > 0) return true;
  const isForeign = ["timestamp", "sessionId", "hookEventName"].some((field) => field in raw);
  return isPlain && (isForeign || (!isNamed && path === undefined));
}

/** Agents keep their files in `~/.<name>` or `~/.config/<name>`, unless a variable has moved them. */
function keeperOf(path: string, env: Environment, name: string): "itself" | "another" | undefined {
  const home = env.HOME || env.USERPROFILE;
  const [top = "", next] = home && isAbsolute(path) ? relative(home, path).split(sep) : [];
  if (!/^\.[^.]/.test(top)) return undefined;
  const movers = Object.keys(env).filter((key) => key.startsWith(`${name.toUpperCase()}_`));
  const isMoved = movers.some((key) => env[key]?.includes(top));
  return top.includes(name) || next === name || next === `.${name}` || isMoved
    ? "itself"
    : "another";
}

/** The agent may only be a guess, so every agent's pattern is tried. */
function isSubagentPath(path = ""): boolean {
  const end = path.slice(-200).replaceAll("\\", "/");
  return DECLARATIONS.some(({ subagent }) => subagent?.path?.test(end));
}
