import type { Repository } from "../../git/repository.js";
import type { Database } from "../sqlite/database.js";
import type { Dialogue } from "./dialogue.js";
import type { Json, Step, Todo, Tokens } from "./types.js";

/** What a reader has learnt of an agent session. */
export interface Session {
  sessionId?: string;
  /** Where the session started. */
  cwd?: string;
  model?: string;
  tokens?: Tokens;
  dialogue: Dialogue;
  /** The git branch, where the format says. */
  branch?: string;
  subagent: boolean;
  /** True when the last count in the file is the whole session's. */
  cumulative?: boolean;
  /** True when every record is of a kind that other agents write too. */
  anonymous?: boolean;
}

export interface SessionReader {
  take(record: Json): void;
  finish(): Session;
}

/** How to read one agent's records. It never sees the bytes that they were stored as. */
export interface TranscriptFormat {
  /** Whether a file that has this record is in this format. */
  recognises(record: Json): boolean;
  /** A record's steps, whichever branch it is on. */
  steps(record: Json): Step[];
  reader(): SessionReader;
  /** How to tell a line's kind from its first bytes, to skim a long file. */
  marks?: Marks;
  /** For an agent that also writes transcripts which are not JSON. */
  plainText?: PlainText;
  /** What the file's path says that its records do not. */
  fromPath?(path: string): Partial<Pick<Session, "sessionId" | "subagent">>;
  /** Whether a short file holds only the agent's bookkeeping, and no session. */
  isStub?(session: Session): boolean;
  /** For an agent that keeps its to-dos in another file. */
  todosBeside?(path: string): Todo[];
  /** For an agent that keeps all its sessions in one SQLite database. */
  database?: SessionDatabase;
}

export interface Gaps {
  /** True when the latest request may be in a part that was not read. */
  partial: boolean;
  /** True when some steps of the latest turn, other than reads, are in such a part. */
  lacksSteps: boolean;
}

export interface SessionDatabase {
  recognises(database: Database): boolean;
  /** The main agent's sessions in a work tree, and the one called `also`, newest first. */
  sessions(database: Database, repo: Repository, also?: string): { id: string; time: number }[];
  /** It is 0 when there is no such session. */
  writtenAt(database: Database, id: string): number;
  /** Hands a session's records to `take`, in order. */
  read(
    database: Database,
    id: string,
    take: (record: Json) => void,
    options: DatabaseOptions,
  ): Gaps & { abridged: boolean };
}

export interface DatabaseOptions {
  /** The most bytes in one record. */
  limit: number;
  onOversized?: () => void;
  /** How many of the last messages are read whole, and how many before them are skimmed. */
  messages?: { whole: number; skimmed: number };
}

export interface PlainText {
  /** Matches the start of such a file. */
  opening: RegExp;
  parser(): LineParser;
}

/** Turns lines into records. Each method returns the record that it completes, if any. */
export interface LineParser {
  take(line: string): Json | undefined;
  finish(): Json | undefined;
}

export interface Marks {
  /** The user typed, answered, refused or interrupted, or the session was compacted. */
  user: RegExp;
  /** The agent spoke or called a tool. */
  agent: RegExp;
  result: RegExp;
  /** The record says how a turn ended. */
  end?: RegExp;
}
