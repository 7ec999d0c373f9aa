import type { Driver } from "./driver.js";

export const copilot: Driver = {
  name: "copilot",
  settings: (_url, storyFolder) => ({ ".copilot/config.json": { trustedFolders: [storyFolder] } }),
  env: (url, cache) => ({
    COPILOT_OFFLINE: "true",
    COPILOT_AUTO_UPDATE: "false",
    COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
    COPILOT_MODEL: "gpt-4.1",
    // It would otherwise unpack itself, over 200 MB, into each story's home.
    COPILOT_CACHE_HOME: cache,
  }),
  // It asks before it first saves.
  args: (prompt, resume) => [
    "--prompt",
    prompt,
    "--allow-tool=checkpoint(save)",
    ...(resume ? ["--continue"] : []),
  ],
  permissions: ["--allow-all-tools"],
  thinkMs: 250,
  tools: {
    shell: (command) => ({
      name: "bash",
      args: { command, description: "Run a command", initial_wait: 120 },
    }),
    write: (path, file_text) => ({ name: "create", args: { path, file_text } }),
    todo: (title) => ({
      name: "sql",
      args: {
        description: "Add a to-do",
        query: `INSERT INTO todos (id, title) VALUES ('first', '${title}')`,
      },
    }),
    mcp: (tool, args) => ({ name: `checkpoint-${tool}`, args }),
  },
  compaction: { request: /create a detailed summary/, tag: "overview" },
  transcripts: { folder: ".copilot/session-state", file: /\/events\.jsonl$/, todos: "session.db" },
};
