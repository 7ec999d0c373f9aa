import type { Compaction } from "../mock/model.js";
import type { ToolCall } from "../mock/wire.js";

/** How to run one real agent headless against the mock model. */
export interface Driver {
  /** The name of its program, which is also what `init --agent` takes. */
  name: string;
  /** Its settings, by path from the home folder. They choose the mock and turn off the network. */
  settings(url: string, storyFolder: string): Record<string, string | object>;
  /** `cache` is a folder that every story shares. */
  env(url: string, cache: string): Record<string, string>;
  /** The arguments of every run. They give the approvals that the docs ask of the user. */
  args(prompt: string, resume: boolean): string[];
  /** More arguments, which let it write files, run `node`, and call our command and tools. */
  permissions: string[];
  /** Set when its sandbox keeps the commands that it runs from writing in `.git`. */
  sandboxed?: true;
  /** Set when a headless run ends with its first turn, whatever a hook then asks. */
  exitsWhenIdle?: true;
  /** How long the model takes to answer, for an agent that writes its transcript only when idle. */
  thinkMs?: number;
  tools: {
    shell(command: string): ToolCall;
    write(path: string, content: string): ToolCall;
    todo?(text: string): ToolCall;
    /** Calls a tool of our MCP server. */
    mcp?(tool: string, args: object): ToolCall;
  };
  compaction: Compaction & {
    /** Set when it compacts only between turns. */
    betweenTurns?: true;
  };
  transcripts: {
    /** From the home folder. */
    folder: string;
    /** Matches the paths, below that folder, of the files that hold sessions. */
    file: RegExp;
    /** A file, from a transcript's folder, that says which project it is of. */
    marker?: string;
    /** A database beside a transcript, which holds its to-dos. */
    todos?: string;
    /** For a database, the arguments that fold its write-ahead log into it. */
    foldDatabase?: string[];
  };
}

export const MADE_UP_KEY = "made-up";
