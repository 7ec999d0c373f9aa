/** Something that we keep under the git directory, outside the log. */
export interface Store {
  /**
   * From the git directory. A folder ends in a slash. A `*` stands for the part of a name that
   * differs from file to file.
   */
  path: string;
  /** Whether each worktree has its own, in its own git directory. */
  perWorktree?: true;
  /** A cache can be deleted at any time, and nothing is lost. */
  kind: "cache" | "data";
  /** These three are Markdown for the tables in the docs. */
  holds: string;
  kept: string;
  ifDeleted: string;
}
