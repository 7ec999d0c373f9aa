import type { ProjectionName } from "./names.js";
import type { Size } from "./text-file.js";

export interface RenderOptions {
  /** Another file (for conversations, another folder), from the current folder. */
  output?: string;
  /** Writes nothing. The result's `changed` says whether the file is stale. */
  check?: boolean;
  /** Writes nothing. The result's `content` is the file as it would be. */
  stdout?: boolean;
  /** snapshot, memory: also adds what was rendered before and has been removed from the file. */
  all?: boolean;
  /** snapshot: moves older entries to snapshot-archive.md. */
  archive?: boolean;
  /** snapshot: how many entries `archive` leaves. */
  keep?: number;
  /** memory: the block's headline, in place of the newest title. */
  headline?: string;
  /** memory: asks `gh` for the user's issues and pull requests. */
  gh?: boolean;
  /** session, quick-start: how many of the latest decisions to show. */
  decisions?: number;
  /** session: false leaves the file alone when only its timestamp would change. */
  idle?: boolean;
  /** session, quick-start: replaces our block even though someone edited it. */
  force?: boolean;
}

export interface RenderResult {
  projection: ProjectionName;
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
  archived?: { path: string; entries: number };
  /** conversations: the files that were written, and those that were removed. */
  files?: string[];
  removed?: string[];
  /** Advice that is given only once. */
  hints?: { message: string; hint: string }[];
}

export const writesNothing = ({ check, stdout }: RenderOptions): boolean => !!check || !!stdout;
