import { MADE_UP_KEY, type Driver } from "./driver.js";

/** Pi has neither a to-do tool nor MCP, and asks no permission. */
export const pi: Driver = {
  name: "pi",
  settings: (url) => ({
    ".pi/agent/models.json": {
      providers: {
        mock: {
          api: "openai-completions",
          baseUrl: `${url}/v1`,
          apiKey: MADE_UP_KEY,
          models: [{ id: "mock-1" }],
        },
      },
    },
    // By default it keeps more than a story ever says, and so would have nothing to summarise.
    ".pi/agent/settings.json": { compaction: { keepRecentTokens: 1 } },
  }),
  env: () => ({ PI_OFFLINE: "1", PI_TELEMETRY: "0" }),
  args: (prompt, resume) => [
    ...["--provider", "mock", "--model", "mock-1"],
    ...(resume ? ["--continue"] : []),
    ...["--print", prompt],
  ],
  permissions: [],
  tools: {
    shell: (command) => ({ name: "bash", args: { command } }),
    write: (path, content) => ({ name: "write", args: { path, content } }),
  },
  compaction: { request: /context summarization assistant/, betweenTurns: true },
  transcripts: { folder: ".pi/agent/sessions", file: /\.jsonl$/ },
};
