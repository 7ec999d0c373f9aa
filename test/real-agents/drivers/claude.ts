import { MADE_UP_KEY, type Driver } from "./driver.js";

export const claude: Driver = {
  name: "claude",
  settings: () => ({}),
  env: (url) => ({
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: MADE_UP_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_ENABLE_TODO_TOOLS: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_TELEMETRY: "1",
  }),
  args: (prompt, resume) => ["--print", prompt, ...(resume ? ["--continue"] : [])],
  permissions: [
    "--allowedTools",
    "Write",
    "Bash(node *)",
    "Bash(git checkpoint *)",
    "mcp__checkpoint",
  ],
  tools: {
    shell: (command) => ({ name: "Bash", args: { command } }),
    write: (file_path, content) => ({ name: "Write", args: { file_path, content } }),
    todo: (subject) => ({ name: "TaskCreate", args: { subject, description: subject } }),
    mcp: (tool, args) => ({ name: `mcp__checkpoint__${tool}`, args }),
  },
  compaction: { request: /create a detailed summary/, tag: "summary" },
  transcripts: { folder: ".claude/projects", file: /^[^/]+\/[^/]+\.jsonl$/ },
};
