/** Something that we keep under the git directory, outside the log. */
export interface Store {
  /**
   * From the git directory. A folder ends in a slash. A `*` stands for the part of a name that
   * differs from one to the next.
   */
  path: string;
  /** Whether each worktree has its own, in its own git directory. */
  perWorktree?: true;
  /** Deleting a cache loses nothing that the user saved or set up. */
  kind: "cache" | "data";
  /** These three are Markdown for the tables in docs/storage.md and docs/privacy.md. */
  holds: string;
  kept: string;
  ifDeleted: string;
  /**
   * How `forget --purge` takes a text out of it. `whole` deletes all of it. `supplied` needs code
   * from a higher layer, which actions/forget must then give. `none` is only for a store that holds
   * nothing that a person or an agent wrote.
   */
  purge: Deletion | "whole" | "supplied" | "none";
}

/** A purge that deletes the parts of a store that hold a text. */
export interface Deletion {
  /** Each file alone, or the whole folder that it is in. */
  deletes: "files" | "folders";
  holding: keyof Needles;
}

/** What a purge by id looks for. In a purge by text, each of these is that text. */
export interface Needles {
  ids: readonly string[];
  /** The entries' ids, titles and items. */
  phrases: readonly string[];
  responses: readonly string[];
}
