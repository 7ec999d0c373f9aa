import type { Repository } from "../git/repository.js";
import type { AgentName } from "./names.js";
import { sessions, soleLiveSession } from "./sessions.js";

export interface CurrentAgent {
  name: string;
  sessionId?: string;
}

// An agent that another one runs inherits its variables. Claude Code is most often the outer one.
const VARIABLES: [name: AgentName, sessionId: string, marker: string][] = [
  ["codex", "CODEX_THREAD_ID", "CODEX_THREAD_ID"],
  ["gemini", "GEMINI_SESSION_ID", "GEMINI_CLI"],
  ["cursor", "CURSOR_CONVERSATION_ID", "CURSOR_AGENT"],
  ["claude", "CLAUDE_CODE_SESSION_ID", "CLAUDECODE"],
];

/** The agent whose shell or tool call this is. `known` names it when the caller can tell. */
export function currentAgent(repo: Repository, known?: AgentName): CurrentAgent | undefined {
  const found = VARIABLES.flatMap(([name, variable, marker]) => {
    const given = repo.env[variable] || undefined;
    if (known ? name !== known : !given && !repo.env[marker]) return [];
    const seen = given === undefined ? undefined : sessions.read(repo, given);
    // An MCP server keeps the id that it started with, even after /clear has ended that session.
    const session = given && !seen?.ended ? seen : soleLiveSession(repo, name);
    return { name, sessionId: session?.sessionId ?? given, startedAt: session?.startedAt ?? 0 };
  });
  const [innermost] = found.sort((a, b) => b.startedAt - a.startedAt);
  if (!innermost) return undefined;
  const { name, sessionId } = innermost;
  return sessionId === undefined ? { name } : { name, sessionId };
}
