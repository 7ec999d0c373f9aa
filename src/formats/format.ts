import type { Repository } from "../git/repository.js";

/**
 * A kind of file that `render` writes. Every save asks the formats which paths are theirs, so a
 * declaration imports little, and loads its renderer with `await import()`.
 */
export interface Format<Options extends CommonOptions = CommonOptions> {
  /** The word after `git checkpoint render`. */
  name: string;
  /** Its own flags of `render`. Each sets the option of the same name. */
  flags: Readonly<Record<string, FormatFlag>>;
  /** Where it goes, if it is one file. */
  file?: FormatFile;
  /** True when it has no usual place. Without `output`, its render is then given `stdout`. */
  printsByDefault?: boolean;
  /** Its other settings, for the manual. */
  settings?: readonly (readonly [name: string, help: string])[];
  /** Makes the test of whether a path, from the top of the work tree, is one of its files. */
  owns(repo: Repository): PathTest;
  /** Whether one of its paths is a lock or a staged copy, which never holds a person's work. */
  isWorkingFile?: PathTest;
  /** The text of one of its files, without what a render wrote. Blank lines do not matter. */
  userText(bytes: Buffer, path: string): string | Promise<string>;
  /** Brings its files up to date. `isRendered` tests for the files of every format. */
  render(repo: Repository, options: Options, isRendered: PathTest): Promise<Outcome>;
  /** The lines that tell the user what a render did. `show` spells a path for them. */
  report(outcome: Outcome, show: (path: string) => string): string[];
}

export type PathTest = (path: string) => boolean;

export interface FormatFlag {
  type: "switch" | "text";
  /** The placeholder in help. A flag with `<count>` takes a whole number. */
  value?: string;
  help: string;
}

export interface FormatFile {
  /** The usual path, from the top of the work tree. */
  path: string;
  /** The setting that moves it. */
  setting: string;
}

/** The options that every format takes. */
export interface CommonOptions {
  /** Another file (for conversations, another folder), from the current folder. */
  output?: string;
  /** Writes nothing. The result's `changed` says whether the file is stale. */
  check?: boolean;
  /** Writes nothing. The result's `content` is the file as it would be. */
  stdout?: boolean;
}

export const writesNothing = ({ check, stdout }: CommonOptions): boolean => !!check || !!stdout;

export interface Size {
  lines: number;
  bytes: number;
}

/** What a render did, or would do. */
export interface Outcome {
  /** Absolute. After a fallback, where the file really is. */
  path: string;
  /** Whether it was written, or with `check` or `stdout` would have been. */
  changed: boolean;
  before?: Size;
  after?: Size;
  /** The whole file as it is now, or would be. */
  content?: Buffer;
  /** The ids of the entries that were added, newest first. */
  added?: string[];
  /** The time that the newest addition shows, or that the session's file was stamped with. */
  time?: string;
  /** The compact git line of the newest snapshot that was added. */
  git?: string;
  headline?: string;
  /** True when a merge conflict in the file was resolved. */
  resolved?: boolean;
  archived?: { path: string; entries: number };
  /** For a format of several files: those that were written, and those that were removed. */
  files?: string[];
  removed?: string[];
  /** Advice that is given only once. */
  hints?: { message: string; hint: string }[];
}
