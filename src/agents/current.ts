import type { Repository } from "../git/repository.js";
import { agentOfClient, DECLARATIONS, isAgentName, unknownAgents, type AgentName } from "./list.js";
import { setLast } from "./nesting.js";
import { sessions, soleLiveSession } from "./sessions.js";
import { UNKNOWN } from "./unknown.js";

export interface CurrentAgent {
  name: string;
  sessionId?: string;
}

interface Suspect extends CurrentAgent {
  /** The variable that points to it. */
  variable: string;
  startedAt: number;
  usuallyOuter?: boolean;
}

/** The agent whose shell or tool call this is. `known` names it when the caller can tell. */
export function currentAgent(repo: Repository, known?: AgentName): CurrentAgent | undefined {
  const found = [...knownSuspects(repo, known), ...(known ? [] : otherSuspects(repo))];
  // An agent that another one runs inherits its variables, and started after it.
  const variables = found.map(({ variable }) => variable);
  const inner = found.length > 1 ? setLast(variables, repo.env) : variables;
  const [innermost] = found
    .filter(({ variable }) => inner.includes(variable))
    .sort(
      (a, b) => b.startedAt - a.startedAt || Number(!!a.usuallyOuter) - Number(!!b.usuallyOuter),
    );
  if (!innermost) return undefined;
  const { name, sessionId } = innermost;
  return sessionId === undefined ? { name } : { name, sessionId };
}

/** The agent behind an MCP client. One that we do not know may have inherited another's variables. */
export function agentBehind(repo: Repository, client: string): CurrentAgent | undefined {
  const known = agentOfClient(client);
  const agent = currentAgent(repo, known);
  return !known && isAgentName(agent?.name) ? { name: UNKNOWN } : agent;
}

/** An agent that no hook has seen start is taken for the inner, as people set up the one they run. */
const UNSEEN = Number.MAX_SAFE_INTEGER;

function knownSuspects(repo: Repository, known: string | undefined): Suspect[] {
  return DECLARATIONS.flatMap(({ name, env }) => {
    const { sessionId: idVariable, marker = idVariable, usuallyOuter } = env;
    const given = repo.env[idVariable] || undefined;
    if (known ? name !== known : !given && !repo.env[marker]) return [];
    const seen = given === undefined ? undefined : sessions.read(repo, given);
    // An MCP server keeps the id that it started with, even after /clear has ended that session.
    const session = given && !seen?.ended ? seen : soleLiveSession(repo, name);
    const startedAt = session?.startedAt ?? (usuallyOuter ? 0 : UNSEEN - 1);
    const variable = given ? idVariable : marker;
    return { name, sessionId: session?.sessionId ?? given, variable, startedAt, usuallyOuter };
  });
}

/** A wrong guess here costs a session id. The other way, it would save someone else's words. */
function otherSuspects({ env }: Repository): Suspect[] {
  return unknownAgents(env).map((other) => ({ ...other, startedAt: UNSEEN }));
}
