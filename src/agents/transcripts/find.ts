import { basename, dirname } from "node:path";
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

export interface FoundTranscript {
  path: string;
  time: number;
  /** True when a session was wanted, and this is not it. */
  isOther?: boolean;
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
): AsyncGenerator<FoundTranscript> {
  const isWanted = (path: string): boolean =>
    !!sessionId && (basename(path).includes(sessionId) || basename(dirname(path)) === sessionId);
  const searched = DECLARATIONS.filter(({ name }) => !agent || agent === name);
  const finders = await Promise.all(searched.map((each) => each.finder()));
  const candidates = finders
    .flatMap(({ findTranscripts }) => findTranscripts(repo, sessionId, since))
    .map(({ path, placed, time }) => {
      const isFile = time === undefined;
      return { path, placed, isFile, wanted: isWanted(path), time: time ?? modified(path) };
    })
    .filter(({ time }) => time > 0 && time >= since)
    .sort((a, b) => Number(b.wanted) - Number(a.wanted) || b.time - a.time);
  for (const { path, placed, isFile, wanted, time } of candidates) {
    // The finder of a session in a database has read where it ran.
    const session: Partial<Session> | undefined = isFile ? await startOf(path) : {};
    if (!session || session.subagent) continue;
    const isOther = !!sessionId && !wanted && session.sessionId !== sessionId;
    if (wanted || (session.cwd === undefined ? placed : isInside(repo, session.cwd)))
      yield { path, time, isOther };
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
