import type { Entry } from "../entry/schema.js";
import { key } from "../log/keys.js";
import type { Log } from "../log/log.js";
import { defined } from "../support/json.js";
import { SessionLabels } from "./session-labels.js";

/** Gives a new entry its session: the previous one's, unless its label or `fresh` starts another. */
export async function joinSession(log: Log, draft: Entry, fresh: boolean): Promise<Entry> {
  // The draft may be a copy of another entry.
  const { sessionFrom: copied, ...entry } = draft;
  const scope = fresh ? null : await scopeOf(log, entry);
  const previous = scope && (await log.first({ keys: scope }));
  if (!scope || !previous) return { ...entry, sessionId: entry.id };
  // A private entry's words never carry into a shareable one, though its session id, which is
  // random, may.
  const source =
    previous.private && !entry.private
      ? await log.first({ keys: [...scope, key.shareable] })
      : previous;
  const labels = new SessionLabels(log);
  const carried = (source && !source.private ? await labels.shareable(source) : source)?.session;
  const sameLabel = [undefined, previous.session, source?.session, carried].includes(entry.session);
  // Naming a session that had no name yet does not end it.
  if (!sameLabel && previous.session !== undefined) return { ...entry, sessionId: entry.id };
  const session = entry.session ?? carried;
  const isCarried = source && entry.session === undefined;
  const sessionFrom =
    session === undefined ? undefined : isCarried ? await labels.giverOf(source) : entry.id;
  // An entry that takes the last shareable label joins that label's session. It skips a later
  // private session with another label.
  const followed =
    source && previous.session !== undefined && session !== previous.session ? source : previous;
  return defined({ ...entry, session, sessionId: followed.sessionId, sessionFrom });
}

/** An agent follows its own session. Its first save follows a person's, never another agent's. */
async function scopeOf(log: Log, entry: Entry): Promise<string[]> {
  const onBranch = [key.local, key.branch(entry.git?.branch)];
  const agentSession = entry.agent?.sessionId;
  if (agentSession === undefined) return onBranch;
  const own = [key.local, key.agentSession(agentSession)];
  return (await log.first({ keys: own })) ? own : [...onBranch, key.agentSession(undefined)];
}
