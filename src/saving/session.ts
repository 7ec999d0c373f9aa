import type { Entry } from "../entry/schema.js";
import { key } from "../log/keys.js";
import type { Log } from "../log/log.js";
import { defined } from "../support/json.js";

/** Gives a new entry its session: the previous one's, unless its label or `fresh` starts another. */
export async function joinSession(log: Log, entry: Entry, fresh: boolean): Promise<Entry> {
  const scope = fresh ? null : await scopeOf(log, entry);
  const previous = scope && (await log.first({ keys: scope }));
  if (!scope || !previous) return { ...entry, sessionId: entry.id };
  // A private entry's words never carry into a shareable one, though its session id, which is
  // random, may.
  const source =
    previous.private && !entry.private
      ? await log.first({ keys: [...scope, key.shareable] })
      : previous;
  const sameLabel = [undefined, previous.session, source?.session].includes(entry.session);
  // Naming a session that had no name yet does not end it.
  if (!sameLabel && previous.session !== undefined) return { ...entry, sessionId: entry.id };
  const session = entry.session ?? source?.session;
  // Taking the last shareable label goes back to its session, past a private one of another name.
  const followed =
    source && previous.session !== undefined && session !== previous.session ? source : previous;
  return defined({ ...entry, session, sessionId: followed.sessionId });
}

/** An agent follows its own session. Its first save follows a person's, never another agent's. */
async function scopeOf(log: Log, entry: Entry): Promise<string[]> {
  const onBranch = [key.local, key.branch(entry.git?.branch)];
  const agentSession = entry.agent?.sessionId;
  if (agentSession === undefined) return onBranch;
  const own = [key.local, key.agentSession(agentSession)];
  return (await log.first({ keys: own })) ? own : [...onBranch, key.agentSession(undefined)];
}
