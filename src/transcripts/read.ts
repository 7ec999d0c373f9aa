import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { cannot, UserError } from "../support/errors.js";
import { defined } from "../support/json.js";
import type { Reporter } from "../support/reporter.js";
import { formatBytes, plural } from "../support/text.js";
import { readChunks, readRange, type Chunks } from "./bytes.js";
import { chatKindOf } from "./chats.js";
import { formatOf } from "./formats/index.js";
import { layoutOf, readRecords, type Layout } from "./records.js";
import { NEW_THREAD, openTodos } from "./thread.js";
import type { Session, SessionReader, Transcript, TranscriptFormat } from "./types.js";

const MIB = 2 ** 20;
/** A longer record is a tool's output or an image, and decoding it would take too much memory. */
export const MAX_RECORD_BYTES = 16 * MIB;

interface Windows {
  /** A file up to this size is read whole. */
  whole: number;
  head: number;
  /** A longer one is tried only when the shorter holds no response. */
  tails: number[];
}

const QUICK: Windows = { whole: 8 * MIB, head: MIB, tails: [MIB, 16 * MIB] };
const GLANCE: Windows = { whole: MIB / 2, head: MIB / 4, tails: [MIB / 4] };

/** A file that shows no known record among this many is not a transcript. */
const MOST_UNKNOWN_RECORDS = 1000;

export interface TranscriptOptions {
  /** For hooks: of a file over 8 MiB, read only the start and the end. */
  quick?: boolean;
  /** For hooks that run at every turn: the same, of a file over 512 KiB. */
  glance?: boolean;
  reporter?: Reporter;
}

interface Reading {
  format: TranscriptFormat;
  session: Session;
}

/** Reads the transcript of any of the four agents, in memory that does not grow with the file. */
export async function readTranscript(
  path: string,
  { quick, glance, reporter }: TranscriptOptions = {},
): Promise<Transcript> {
  const ends = quick || glance ? await readEnds(path, glance ? GLANCE : QUICK) : undefined;
  if (ends) return summarise(path, ends, true);
  let [oversized, broken] = [0, 0];
  const reading = await readSession(readChunks(path), {
    onOversized: () => oversized++,
    onBroken: () => broken++,
  });
  if (!reading && broken > 0) {
    throw new UserError(`'${path}' is not valid JSON`, { hint: "use the file as it was written" });
  }
  if (broken > 0)
    reporter?.warn(`passed over ${plural(broken, "record")} of invalid JSON in '${path}'`);
  if (!reading) {
    throw new UserError(
      `'${path}' is not a transcript of Claude Code, Codex, Gemini CLI or Cursor`,
      {
        hint: "name the session's own file, or keep any text with --response-file",
      },
    );
  }
  if (oversized > 0) {
    const limit = formatBytes(MAX_RECORD_BYTES);
    reporter?.warn(`passed over ${plural(oversized, "record")} larger than ${limit} in '${path}'`);
  }
  return summarise(path, reading, false);
}

interface SessionOptions {
  format?: TranscriptFormat;
  layout?: Layout;
  onOversized?: () => void;
  onBroken?: () => void;
  /** Asked after each record whether that is enough. */
  until?: (reader: SessionReader) => boolean;
}

export async function readSession(
  chunks: Chunks,
  { format, until, ...options }: SessionOptions = {},
): Promise<Reading | undefined> {
  let reader: SessionReader | undefined = format?.reader();
  let unknown = 0;
  for await (const batch of readRecords(chunks, { ...options, limit: MAX_RECORD_BYTES })) {
    for (const { record } of batch) {
      reader ??= (format = formatOf(record))?.reader();
      if (!reader && ++unknown > MOST_UNKNOWN_RECORDS) return undefined;
      reader?.take(record);
      if (format && reader && until?.(reader)) return { format, session: reader.finish() };
    }
  }
  return format && reader && { format, session: reader.finish() };
}

/** Undefined when the file is small, or cannot be read from the middle, as an export or a compressed one. */
async function readEnds(path: string, windows: Windows): Promise<Reading | undefined> {
  try {
    const { size } = statSync(path);
    if (size <= windows.whole) return undefined;
    const start = readRange(path, 0, windows.head);
    const layout = layoutOf(start);
    if ((await chatKindOf(start)) === "export") return undefined;
    const until = (reader: SessionReader): boolean => reader.finish().thread.label !== undefined;
    const head = await readSession([start], windows === GLANCE ? { until } : {});
    let tail: Session | undefined;
    let format = head?.format;
    for (const length of windows.tails) {
      const end = fromRecord(readRange(path, Math.max(0, size - length), length), layout);
      ({ format, session: tail } = (await readSession(end, { format, layout })) ?? {});
      if (tail?.thread.response !== undefined) break;
    }
    return format && tail && { format, session: joinEnds(head?.session ?? tail, tail) };
  } catch (error) {
    throw cannot(`read '${path}'`, error);
  }
}

/** Drops the record that the cut went through. Gemini CLI indents each message by four spaces. */
function fromRecord(bytes: Buffer, layout: Layout): Buffer[] {
  const start = bytes.indexOf(layout === "document" ? "\n    {" : "\n");
  if (start < 0) return [];
  return [Buffer.from(layout === "document" ? "[" : ""), bytes.subarray(start)];
}

/** What was current at the start of a long session is stale, so only its identity is kept. */
function joinEnds(head: Session, tail: Session): Session {
  const { label, weakLabel } = head.thread;
  const compacted = head.thread.compacted || tail.thread.compacted;
  return {
    thread: { ...tail.thread, label: label ?? tail.thread.label, weakLabel, compacted },
    sessionId: head.cumulative === undefined ? (tail.sessionId ?? head.sessionId) : head.sessionId,
    cwd: head.cwd ?? tail.cwd,
    model: tail.model ?? head.model,
    tokens: head.cumulative ? tail.tokens : undefined,
    subagent: head.subagent,
  };
}

function summarise(path: string, { format, session }: Reading, abridged: boolean): Transcript {
  const { agent } = format;
  // Cursor's records do not say whose they are, but its file names do.
  const isNamed = agent === "cursor" && path.includes("agent-transcripts");
  const subagent =
    session.subagent || (agent === "cursor" && basename(dirname(path)) === "subagents");
  const thread = subagent ? NEW_THREAD : session.thread;
  const reply = thread.response ?? (thread.summary === undefined ? thread.narration : undefined);
  return defined<Transcript>({
    agent,
    sessionId: isNamed ? basename(path).replace(/\.\w+$/, "") : session.sessionId,
    cwd: session.cwd,
    model: session.model,
    response: reply?.text ?? thread.summary,
    respondedAt: reply?.time,
    bestAvailable: thread.response === undefined && thread.summary !== undefined,
    label: thread.label ?? thread.weakLabel,
    todos: openTodos(thread),
    tokens: session.tokens,
    coverage: thread.compacted ? "partial" : abridged ? undefined : "full-visible-context",
    subagent,
    abridged,
  });
}
