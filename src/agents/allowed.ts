// What an agent may run without asking: whatever only reads, and saving. A rule made from one of
// these must match its whole words, since a bare `git checkpoint` prefix would allow every command.

/** The words after `git checkpoint`. A line that starts with a flag is always a save. */
export const ALLOWED_COMMANDS: readonly string[] = [
  "resume",
  "status",
  "decisions",
  "search",
  "why",
  "log",
  "show",
  "diff",
  "savepoint",
  "save",
  "-m",
  "--private",
];

/** The flag that makes a save write files. An agent that can ask about one flag asks about it. */
export const WRITING_FLAG = "--render";

/** The MCP tools are named one by one, so that a later one is not allowed unseen. */
export const ALLOWED_TOOLS: readonly string[] = [
  "resume",
  "status",
  "decisions",
  "search",
  "why",
  "show",
  "savepoint",
  "save",
];
