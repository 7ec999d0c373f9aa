import { MADE_UP_KEY, type Driver } from "./driver.js";

export const opencode: Driver = {
  name: "opencode",
  settings: (url) => ({
    ".config/opencode/opencode.json": {
      model: "mock/mock-1",
      share: "disabled",
      provider: {
        mock: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: `${url}/v1`, apiKey: MADE_UP_KEY },
          models: { "mock-1": { limit: { context: 200_000, output: 8000 } } },
        },
      },
    },
  }),
  env: () => ({
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    // It installs a package beside any plugin, and would keep retrying.
    npm_config_offline: "true",
  }),
  args: (prompt, resume) => ["run", ...(resume ? ["--continue"] : []), ...prompt.split(" ")],
  permissions: [],
  exitsWhenIdle: true,
  tools: {
    shell: (command) => ({ name: "bash", args: { command, description: "Run a command" } }),
    write: (filePath, content) => ({ name: "write", args: { filePath, content } }),
    todo: (content) => ({
      name: "todowrite",
      args: { todos: [{ content, status: "pending", priority: "high" }] },
    }),
    mcp: (tool, args) => ({ name: `checkpoint_${tool}`, args }),
  },
  compaction: { request: /anchored summary/ },
  transcripts: {
    folder: ".local/share/opencode",
    file: /^opencode\.db(-wal)?$/,
    foldDatabase: ["db", "PRAGMA wal_checkpoint(TRUNCATE)"],
  },
};
