import { join } from "node:path";
import type { Environment } from "../git/run.js";
import { isObject } from "../support/json.js";
import type { AgentEvent } from "./events.js";

/** Whose settings are meant: one worktree's, or with `global` the user's own. */
export interface Target {
  global: boolean;
  env: Environment;
  home: string;
}

/** A worktree's set-up depends on nothing of the user's. */
export const PROJECT: Target = { global: false, env: {}, home: "" };

/** What `init --agent` writes. Paths are from the top of the work tree, or absolute when global. */
export interface SetUp {
  /** An agent calls us from hooks in a JSON file, or else from a plug-in. */
  hooks?: HookSettings;
  plugin?: OwnFile;
  /** Further files that are wholly ours, such as one of rules. */
  files?: readonly OwnFile[];
  /** The MCP server, and the commands that need no approval. */
  settings?: readonly Setting[];
  /** The folder that it reads skills from. */
  skills: string;
  /** The files above that are one person's, and so not for committing. */
  personal?: readonly string[];
  /** What the user must still do. `doctor` repeats it while the hooks have never run. */
  todo: string;
}

/** Hooks that are listed under `hooks` in a JSON file. */
export interface HookSettings {
  /** Hooks go in the first, unless another has them already. */
  files: readonly [string, ...string[]];
  /** The agent's name for an event, ours, and the timeout in the agent's own unit. */
  events: readonly (readonly [theirs: string, ours: AgentEvent, timeout: number])[];
  /** One item in an event's list. It has the command under `command` or `bash`. */
  handler(command: string, timeout: number, theirs: string): object;
  /** The top-level `version` that a file with hooks must have. */
  version?: number;
  /** The setting that turns every hook off, with the value that does it. */
  offSwitch?: readonly [path: readonly string[], value: boolean];
  /** Set when a linked worktree runs the hooks of the main one, and never its own. */
  mainWorktreeOnly?: true;
}

/** A file that we write whole. It ends in a comment with its hash, so an edited one is kept. */
export interface OwnFile {
  path: string;
  /** What `init` says of it. For rules, it names each one. */
  what: string;
  /** What starts a comment in it. */
  comment: "//" | "#";
  text(): string | Promise<string>;
}

/** Members of an object or items of a list, with the keys that lead to it. */
export type Values = { at: readonly string[] } & (
  { members: Readonly<Record<string, unknown>> } | { items: readonly string[] }
);

/**
 * Something to add to a settings file of the user's, which is TOML or JSON as its name says. A member
 * that is there already is left as it is. TOML takes only members that are tables.
 */
export type Setting = Values & {
  /** It goes in the first of these that exists, or else in the first. */
  files: readonly [string, ...string[]];
  /** Other files in which it counts as being there, such as the team's. */
  alsoIn?: readonly string[];
  /** What `init` says before each name that it adds, such as "allows". */
  what: string;
  /** Set for rules that name our server's tools, and would allow those of another by its name. */
  forTools?: true;
  /** A value in the container's place that does the same already. */
  impliedBy?: string;
};

export const MCP_NAME = "checkpoint";

/** With this flag, a hook or the server does nothing where `init` has not run. */
const scopeFlag = ({ global }: Target): string[] => (global ? ["--global"] : []);

/** What `git` is given to run one of our hooks. */
export function hookArguments(event: AgentEvent, agent: string, target: Target): string[] {
  return ["checkpoint", "hook", event, "--agent", agent, ...scopeFlag(target)];
}

/** What `git` is given to start our MCP server. */
export function mcpArguments(target: Target): string[] {
  return ["checkpoint", "mcp", ...scopeFlag(target)];
}

/** Registers our server under a key of a settings file, in the shape that the agent wants. */
export function mcpServer(files: Setting["files"], key: string, server: object): Setting {
  return { files, what: "registers the MCP server", at: [key], members: { [MCP_NAME]: server } };
}

/** Whether a server's settings start some other program. Ours may have been registered by hand. */
export function isOtherServer(server: unknown): boolean {
  if (!isObject(server)) return false;
  const words = [server.command, server.args, server.url, server.httpUrl].flat().filter(Boolean);
  // Settings that only switch a server off, or add to another file's, start nothing.
  return words.length > 0 && !/checkpoint\S*\s+mcp\b/.test(words.join(" "));
}

/** The folder of skills that most agents read. */
export function sharedSkills({ global, home }: Target): string {
  return global ? join(home, ".agents", "skills") : ".agents/skills";
}
