import { statSync } from "node:fs";
import type { Repository } from "../../git/repository.js";
import { cannot, UserError } from "../../support/errors.js";
import { defined } from "../../support/json.js";
import type { Reporter } from "../../support/reporter.js";
import { formatBytes, plural } from "../../support/text.js";
import { advance, judgeReplies, labelOfDialogue, openTodos } from "../dialogue/dialogue.js";
import type { Dialogue } from "../dialogue/dialogue.js";
import type { Gaps, Session, SessionReader } from "../dialogue/format.js";
import { readRange } from "../folders.js";
import { DECLARATIONS } from "../list.js";
import { UNKNOWN } from "../unknown.js";
import { readChunks, type Chunks } from "./bytes.js";
import { placeOf, readFromDatabase } from "./database.js";
import { loadFormats, type NamedFormat } from "./formats.js";
import { layoutOf, readRecords, type RecordOptions } from "./records.js";
import { GLANCE, QUICK, skim, type Windows } from "./skim.js";
import type { Transcript } from "./transcript.js";

const MIB = 2 ** 20;
/** A longer record is a tool's output or an image, and decoding it would take too much memory. */
const MAX_RECORD_BYTES = 16 * MIB;

/** A file that shows no known record among this many is not a transcript. */
const MAX_UNKNOWN_RECORDS = 1000;

const HEAD_BYTES = MIB / 8;

export interface TranscriptOptions {
  /** For hooks: of a file over 8 MiB, read the end and skim the rest. */
  quick?: boolean;
  /** For hooks that run at every turn: the same, of a file over 256 KiB. */
  glance?: boolean;
  reporter?: Reporter;
  /** Of a database that is named with no session, the newest of this work tree is read. */
  repo?: Repository;
}

interface Reading extends Partial<Gaps> {
  format: NamedFormat;
  session: Session;
  abridged?: boolean;
  /** For a session that has no file of its own. */
  writtenAt?: number;
}

/** A transcript, with how far its session had got. */
export interface SessionFile extends Gaps {
  path: string;
  /** All but the label and the response, which `transcriptOf` works out. */
  facts: Omit<Transcript, "bestAvailable">;
  dialogue: Dialogue;
  branch?: string;
  /** When the file was last written, in milliseconds. */
  writtenAt: number;
}

/** Reads the transcript of any agent, in memory that does not grow with the file. */
export async function readTranscript(
  path: string,
  options?: TranscriptOptions,
): Promise<Transcript> {
  return transcriptOf(await readSessionFile(path, options));
}

export function transcriptOf({ facts, dialogue }: SessionFile): Transcript {
  const { response, narration } = judgeReplies(dialogue);
  const reply = response ?? (dialogue.summary === undefined ? narration : undefined);
  return defined<Transcript>({
    ...facts,
    ...labelOfDialogue(dialogue),
    response: reply?.text ?? dialogue.summary,
    respondedAt: reply?.time,
    bestAvailable: response === undefined && dialogue.summary !== undefined,
  });
}

export async function readSessionFile(
  path: string,
  { quick, glance, reporter, repo }: TranscriptOptions = {},
): Promise<SessionFile> {
  const windows = glance ? GLANCE : quick ? QUICK : undefined;
  let oversized = 0;
  const onOversized = (): void => void oversized++;
  const place = placeOf(path);
  const options = { limit: MAX_RECORD_BYTES, onOversized, messages: windows?.messages };
  const reading: Reading = place
    ? await readFromDatabase(place, repo, options)
    : ((windows && (await readSkimmed(path, windows))) ??
      (await readWhole(path, reporter, onOversized)));
  if (oversized > 0) {
    const limit = formatBytes(MAX_RECORD_BYTES);
    reporter?.warn(`passed over ${plural(oversized, "record")} larger than ${limit} in '${path}'`);
  }
  const { format, session, partial = false, lacksSteps = false } = reading;
  const todos = format.todosBeside?.(path) ?? [];
  const dialogue =
    todos.length > 0 ? advance(session.dialogue, { kind: "todos", todos }) : session.dialogue;
  return {
    path,
    facts: factsOf(path, reading, dialogue),
    dialogue,
    branch: session.branch === "HEAD" ? undefined : session.branch,
    writtenAt:
      reading.writtenAt ?? statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now(),
    partial,
    lacksSteps,
  };
}

async function readWhole(
  path: string,
  reporter: Reporter | undefined,
  onOversized: () => void,
): Promise<Reading> {
  let broken = 0;
  const reading = await readSession(readChunks(path), { onOversized, onBroken: () => broken++ });
  if (!reading && broken > 0) {
    throw new UserError(`'${path}' is not valid JSON`, { hint: "use the file as it was written" });
  }
  if (broken > 0)
    reporter?.warn(`passed over ${plural(broken, "record")} of invalid JSON in '${path}'`);
  if (!reading) {
    const titles = DECLARATIONS.map(({ title }) => title);
    const known = `${titles.slice(0, -1).join(", ")} or ${titles.at(-1)}`;
    throw new UserError(`'${path}' is not a transcript of ${known}`, {
      hint: "name the session's own file, or keep any text with --response-file",
    });
  }
  return reading;
}

interface SessionOptions extends Omit<RecordOptions, "limit"> {
  format?: NamedFormat;
  /** Asked after each record whether that is enough. */
  until?: (reader: SessionReader) => boolean;
}

export async function readSession(
  chunks: Chunks,
  { format, until, ...options }: SessionOptions = {},
): Promise<Reading | undefined> {
  const formats = await loadFormats();
  let reader: SessionReader | undefined = format?.reader();
  let unknown = 0;
  for await (const batch of readRecords(chunks, { ...options, limit: MAX_RECORD_BYTES })) {
    for (const { record } of batch) {
      reader ??= (format = formats.find((each) => each.recognises(record)))?.reader();
      if (!reader && ++unknown > MAX_UNKNOWN_RECORDS) return undefined;
      reader?.take(record);
      if (format && reader && until?.(reader)) return { format, session: reader.finish() };
    }
  }
  return format && reader && { format, session: reader.finish() };
}

/** Undefined when the file is small, or cannot be read from the middle, as an export or a compressed one. */
async function readSkimmed(path: string, windows: Windows): Promise<Reading | undefined> {
  try {
    const { size } = statSync(path);
    if (size <= windows.whole) return undefined;
    const start = readRange(path, 0, HEAD_BYTES);
    const layout = await layoutOf(start);
    const until = (): boolean => true;
    const lastRecords = (): Buffer[] =>
      layout === "lines" ? [readRange(path, size - HEAD_BYTES, HEAD_BYTES)] : [];
    // The first record may be longer than what was read of the start.
    const { format } =
      (await readSession([start], { until })) ??
      (await readSession(lastRecords(), { until, layout })) ??
      {};
    if (!format || format.isExport) return undefined;
    const { chunks, ...gaps } = skim(path, size, layout, format, windows);
    const { session } = (await readSession(chunks, { format, layout })) as Reading;
    return { format, session, abridged: true, ...gaps };
  } catch (error) {
    throw cannot(`read '${path}'`, error);
  }
}

function factsOf(
  path: string,
  { format, session, abridged = false }: Reading,
  dialogue: Dialogue,
): SessionFile["facts"] {
  const named = format.fromPath?.(path);
  return defined({
    agent: session.anonymous ? UNKNOWN : format.agent,
    sessionId: named?.sessionId ?? session.sessionId,
    cwd: session.cwd,
    model: session.model,
    todos: openTodos(dialogue),
    tokens: abridged && !session.cumulative ? undefined : session.tokens,
    coverage: dialogue.compacted ? "partial" : abridged ? undefined : "full-visible-context",
    subagent: session.subagent || !!named?.subagent,
    abridged,
  });
}
