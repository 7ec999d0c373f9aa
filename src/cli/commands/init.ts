import { join } from "node:path";
import { initRepository } from "../../actions/setup/install.js";
import { AGENTS } from "../../agents/list.js";
import { defineCommand } from "../command.js";
import { printSetup, SETUP_FLAGS } from "../setup-report.js";

export default defineCommand({
  summary: "install the git hooks, and optionally a coding agent's",
  usage: ["[--agent <name>]... [--global] [--share-on-push] [--shared-hooks] [--dry-run]"],
  description: `Installs post-commit, post-rewrite and pre-push hooks beside any that you have, keeps
    snapshot.md out of commits, hides the private refs from fetches, and puts the manual where
    \`man\` finds it. It names each change, and running it again changes nothing. Saving works
    without it.

    It never edits a tracked hook, nor without \`--shared-hooks\` one that other repositories use.
    It prints the line to add instead.

    \`--agent\` gives a coding agent our hooks, the MCP server and a skill, and where the agent has
    rules for it, lets it read and save without asking. It names each rule. Without \`--agent\`, it
    lists the agents that it finds on this machine.

    \`--global\` puts those in your own settings instead of this worktree's. They then serve every
    worktree of every repository where \`init\` has run, and no other.`,
  flags: {
    agent: {
      type: "list",
      value: "<name>",
      choices: AGENTS,
      help: "also set up a coding agent",
    },
    global: { type: "switch", help: "set the agent up once, in your user-level settings" },
    "share-on-push": { type: "switch", help: "share redacted checkpoints on each 'git push'" },
    ...SETUP_FLAGS,
  },
  examples: [
    ["init", "Have checkpoints follow commits"],
    [`init --agent ${AGENTS[0]} --dry-run`, "See what setting up an agent would change"],
    [`init --agent ${AGENTS[0]} --global`, "Set it up for every repository where init has run"],
  ],
  settings: [["checkpoint.shareOnPush", "whether each 'git push' shares redacted checkpoints"]],
  async run(context, { flags }) {
    const report = await initRepository(await context.repo(), {
      agents: flags.agent,
      global: flags.global,
      shareOnPush: flags["share-on-push"],
      sharedHooks: flags["shared-hooks"],
      dryRun: flags["dry-run"],
      launcher: LAUNCHER_PATH,
      manual: join(LAUNCHER_PATH, "..", "..", "docs", "git-checkpoint.1"),
    });
    return printSetup(context, report, flags.json);
  },
});
