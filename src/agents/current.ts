import type { Repository } from "../git/repository.js";
import { DECLARATIONS, type AgentName } from "./list.js";
import { sessions, soleLiveSession } from "./sessions.js";

export interface CurrentAgent {
  name: string;
  sessionId?: string;
}

/** The agent whose shell or tool call this is. `known` names it when the caller can tell. */
export function currentAgent(repo: Repository, known?: AgentName): CurrentAgent | undefined {
  const found = DECLARATIONS.flatMap(({ name, env }) => {
    const { sessionId: variable, marker = variable, usuallyOuter = false } = env;
    const given = repo.env[variable] || undefined;
    if (known ? name !== known : !given && !repo.env[marker]) return [];
    const seen = given === undefined ? undefined : sessions.read(repo, given);
    // An MCP server keeps the id that it started with, even after /clear has ended that session.
    const session = given && !seen?.ended ? seen : soleLiveSession(repo, name);
    const startedAt = session?.startedAt ?? 0;
    return { name, sessionId: session?.sessionId ?? given, startedAt, usuallyOuter };
  });
  // An agent that another one runs inherits its variables, and started after it.
  const [innermost] = found.sort(
    (a, b) => b.startedAt - a.startedAt || Number(a.usuallyOuter) - Number(b.usuallyOuter),
  );
  if (!innermost) return undefined;
  const { name, sessionId } = innermost;
  return sessionId === undefined ? { name } : { name, sessionId };
}
