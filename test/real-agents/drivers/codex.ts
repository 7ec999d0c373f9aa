import { MADE_UP_KEY, type Driver } from "./driver.js";

const config = (url: string) => `model_provider = "mock"
model_auto_compact_token_limit = 200000
# By default a turn starts without the tools of an MCP server that is slow to start.
mcp_optional_startup_grace_ms = 60000
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
tools.update_plan.enabled = true
# Otherwise the sandbox would treat a repository under /tmp more kindly than any other.
sandbox_workspace_write.exclude_slash_tmp = true

[features]
apps = false
plugins = false
daemon_auto_start = false
daemon_updates = false

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
`;

export const codex: Driver = {
  name: "codex",
  settings: (url) => ({ ".codex/config.toml": config(url) }),
  env: () => ({ MOCK_KEY: MADE_UP_KEY }),
  // The two flags are the headless form of trusting the project and then our hooks, which are the
  // only ones here. The sandbox is the one that a trusted project gets.
  args: (prompt, resume) => [
    ...["exec", "--trust", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"],
    ...(resume ? ["resume", "--last"] : []),
    prompt,
  ],
  permissions: [],
  sandboxed: true,
  tools: {
    // A login shell would replace PATH.
    shell: (cmd) => ({ name: "exec_command", args: { cmd, login: false, yield_time_ms: 30_000 } }),
    write(path, content) {
      const added = content.trimEnd().replace(/^/gm, "+");
      const args = `*** Begin Patch\n*** Add File: ${path}\n${added}\n*** End Patch`;
      return { name: "apply_patch", args };
    },
    todo: (step) => ({ name: "update_plan", args: { plan: [{ step, status: "pending" }] } }),
    mcp: (tool, args) => ({ name: `mcp__checkpoint__${tool}`, args }),
  },
  compaction: { request: /CONTEXT CHECKPOINT COMPACTION/ },
  transcripts: { folder: ".codex/sessions", file: /\.jsonl$/ },
};
