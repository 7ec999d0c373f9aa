import type { Context } from "./context.js";

export interface Flag {
  /** `list` may be repeated. */
  type: "switch" | "text" | "list";
  short?: string;
  /** The placeholder in help, such as `<file>`. */
  value?: string;
  /** The only values allowed. */
  choices?: readonly string[];
  /** One lowercase phrase. */
  help: string;
  /** The heading that help lists it under. */
  group?: string;
  /** Help and completion leave it out. */
  hidden?: boolean;
}

export type Flags = Readonly<Record<string, Flag>>;

type ValueOf<Spec extends Flag> = Spec["type"] extends "switch"
  ? boolean
  : Spec["type"] extends "list"
    ? string[]
    : Spec["choices"] extends readonly (infer Choice)[]
      ? Choice
      : string;

/** A flag that was not given is undefined. `--no-<name>` makes a switch false. */
export type FlagValues<Specs extends Flags> = { [Name in keyof Specs]?: ValueOf<Specs[Name]> };

export interface Arguments<Specs extends Flags = Flags> {
  flags: FlagValues<Specs> & { json?: boolean };
  /** The words that are not flags. */
  words: string[];
  /** The words after `--`, for a command that takes paths. Otherwise they join `words`. */
  paths: string[];
}

/** A name and what it does, for help and the manual. */
export type Described = readonly [name: string, meaning: string];

/** One subcommand. Its help, manual section and completion all come from this. */
export interface Command<Specs extends Flags = Flags> {
  /** One lowercase phrase. */
  summary: string;
  /** What follows `git checkpoint <name>` in each form. */
  usage: readonly string[];
  /** Paragraphs, parted by blank lines. Backticks mark code. */
  description: string;
  /** `--json`, `--color` and `-h` are added to these. */
  flags: Specs;
  /** How many words it takes. None by default. */
  words?: readonly [min: number, max: number];
  /** What its first word may be, for completion. */
  subcommands?: readonly string[];
  takesPaths?: boolean;
  /** Each is what follows `git checkpoint`, and what it does. */
  examples: readonly Described[];
  settings?: readonly Described[];
  environment?: readonly Described[];
  /** Reads the usual forms without loading yargs. Returning nothing leaves the line to yargs. */
  quickParse?(argv: readonly string[]): Arguments<Specs> | undefined;
  /** Returns the exit status, or nothing for success. */
  run(
    context: Context,
    args: Arguments<Specs>,
    loadAllCommands: () => Promise<Commands>,
  ): Promise<number | void> | number | void;
  /** For a command whose protocol fixes how it fails. Returning nothing leaves it to the default. */
  onError?(
    context: Context,
    error: unknown,
    argv: readonly string[],
  ): Promise<number | void> | number | void;
}

export type Commands = readonly (readonly [name: string, command: Command])[];

export function defineCommand<const Specs extends Flags>(command: Command<Specs>): Command {
  return command;
}

/** Lists some flags under one heading in help. */
export function inGroup<const Specs extends Flags>(group: string, flags: Specs): Specs {
  const grouped = Object.entries(flags).map(([name, flag]) => [name, { ...flag, group }]);
  return Object.fromEntries(grouped) as Specs;
}

export const COMMON_FLAGS = {
  json: { type: "switch", help: "print JSON: one object, or for a list one a line" },
  color: { type: "switch", help: "colour the output; --no-color never does" },
  help: { type: "switch", short: "h", help: "show this help" },
} as const satisfies Flags;

export const flagsOf = ({ flags }: Command): Flags => ({ ...flags, ...COMMON_FLAGS });
