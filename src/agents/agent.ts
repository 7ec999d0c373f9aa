import type { Repository } from "../git/repository.js";
import type { Environment } from "../git/run.js";
import type { TranscriptFormat } from "./dialogue/format.js";
import type { HookOutput, PayloadFacts, RawPayload } from "./protocol.js";
import type { SetUp, Target } from "./set-up.js";

/**
 * All that we know about one coding agent. Every save and hook loads every declaration, so what is
 * only needed for transcripts is behind `import()`.
 */
export interface Agent<Name extends string = string> {
  /** What `--agent` takes, and entries store. */
  name: Name;
  title: string;
  /** Part of the name that it gives an MCP server, in lower case. By default it is `name`. */
  mcpClient?: string;
  /** Its commands. A bare `init` names the agents that have one on PATH. By default it is `name`. */
  programs?: readonly string[];
  env: Variables;
  setUp(target: Target): SetUp;
  /** How sure it is that this agent wrote a payload. Undefined when nothing suggests it. */
  detect(payload: RawPayload, env: Environment): Confidence | undefined;
  /** What its payloads say in a way of their own. It overrides the fields that most agents share. */
  readPayload?(payload: RawPayload, env: Environment): Partial<PayloadFacts>;
  /** How a subagent's transcript is told: by its path, with forward slashes, or its first line. */
  subagent?: { path?: RegExp; header?: RegExp };
  /** Where no event tells of a compaction: a global pattern whose match differs for each one. */
  compactionMark?: RegExp;
  replies: {
    /** Gives the model a text at the start of a session. */
    brief(text: string): HookOutput;
    /** Gives it the brief with a request, for an agent that has no other way after a compaction. */
    briefAtPrompt?(text: string): HookOutput;
    /** Lets a request through, for an agent that wants to be told so. */
    proceed?: HookOutput;
    /** Sends the model back to work at the end of a turn. */
    goOn(reason: string): HookOutput;
  };
  /** Set when it limits the brief in bytes, and not only in characters. */
  maxBriefBytes?: number;
  finder(): Promise<{
    findTranscripts: (repo: Repository, sessionId?: string, since?: number) => Candidate[];
  }>;
  reader(): Promise<{ format: TranscriptFormat }>;
}

/** The names of the environment variables that it sets. */
export interface Variables {
  sessionId: string;
  /** Set for the commands that it runs, even when they get no session id. */
  marker?: string;
  /** The folder that it was started in. */
  project?: string;
  /** An agent that another one runs inherits its variables. This one is most often the outer. */
  usuallyOuter?: true;
}

/** Only `certain` outranks the `--agent` in the hook's command. */
export type Confidence = "certain" | "likely" | "possible" | "fallback";

/** A transcript that may be of this work tree. */
export interface Candidate {
  path: string;
  /** Whether its folder is the work tree's own, for a file that does not say where it ran. */
  placed: boolean;
  /** When it was last written, where the file's own time does not say. */
  time?: number;
}
