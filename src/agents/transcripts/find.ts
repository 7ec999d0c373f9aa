import { basename } from "node:path";
import type { Repository } from "../../git/repository.js";
import type { Session, SessionReader } from "../dialogue/format.js";
import { isInside, modified } from "../folders.js";
import { DECLARATIONS } from "../list.js";
import { readChunks } from "./bytes.js";
import { readSession } from "./read.js";

const MAX_OPENING_RECORDS = 50;

export interface WantedTranscript {
  /** Look only among this agent's. */
  agent?: string;
  /** Prefer this session's to a newer one. */
  sessionId?: string;
}

/** The newest transcript, other than a subagent's, of a session that ran in this work tree. */
export async function findTranscript(
  repo: Repository,
  wanted: WantedTranscript = {},
): Promise<string | undefined> {
  for await (const { path } of transcriptsOf(repo, wanted)) return path;
  return undefined;
}

/** All of them, newest first, each checked when it is asked for. `since` leaves out older files. */
export async function* transcriptsOf(
  repo: Repository,
  { agent, sessionId }: WantedTranscript = {},
  since = 0,
): AsyncGenerator<{ path: string; time: number }> {
  const isWanted = (path: string): boolean => !!sessionId && basename(path).includes(sessionId);
  const searched = DECLARATIONS.filter(({ name }) => !agent || agent === name);
  const finders = await Promise.all(searched.map((each) => each.finder()));
  const candidates = finders
    .flatMap(({ findTranscripts }) => findTranscripts(repo, sessionId))
    .map((found) => ({ ...found, wanted: isWanted(found.path), time: modified(found.path) }))
    .filter(({ time }) => time >= since)
    .sort((a, b) => Number(b.wanted) - Number(a.wanted) || b.time - a.time);
  for (const { path, placed, wanted, time } of candidates) {
    const session = await startOf(path);
    if (!session || session.subagent) continue;
    if (wanted || (session.cwd === undefined ? placed : isInside(repo, session.cwd)))
      yield { path, time };
  }
}

/** Reads only until the file says where it ran. Undefined when it cannot be read, or is a stub. */
async function startOf(path: string): Promise<Session | undefined> {
  let records = 0;
  const until = (reader: SessionReader): boolean =>
    reader.finish().cwd !== undefined || ++records === MAX_OPENING_RECORDS;
  const reading = await readSession(readChunks(path), { until }).catch(() => undefined);
  const isStub = reading?.format.isStub?.(reading.session);
  return isStub && records < MAX_OPENING_RECORDS ? undefined : reading?.session;
}
