import { MADE_UP_KEY, type Driver } from "./driver.js";

export const gemini: Driver = {
  name: "gemini",
  settings: () => ({
    ".gemini/settings.json": {
      security: { auth: { selectedType: "gemini-api-key" } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
    },
  }),
  env: (url) => ({
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: MADE_UP_KEY,
    GEMINI_CLI_TRUST_WORKSPACE: "true",
  }),
  // The default model has no to-do tool.
  args: (prompt, resume) => [
    ...["--model", "gemini-2.5-pro", "--prompt", prompt],
    ...(resume ? ["--resume", "latest"] : []),
  ],
  permissions: ["--approval-mode", "yolo"],
  tools: {
    shell: (command) => ({ name: "run_shell_command", args: { command } }),
    write: (file_path, content) => ({ name: "write_file", args: { file_path, content } }),
    todo: (description) => ({
      name: "write_todos",
      args: { todos: [{ description, status: "pending" }] },
    }),
    mcp: (tool, args) => ({ name: `mcp_checkpoint_${tool}`, args }),
  },
  compaction: {
    request: /(generate (a new|the)|evaluate the) <state_snapshot>/i,
    tag: "state_snapshot",
    betweenTurns: true,
  },
  transcripts: {
    folder: ".gemini/tmp",
    file: /\/chats\/[^/]+\.jsonl$/,
    marker: "../.project_root",
  },
};
