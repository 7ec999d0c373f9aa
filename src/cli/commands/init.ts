import { join } from "node:path";
import { initRepository } from "../../actions/setup/install.js";
import { AGENTS } from "../../agents/list.js";
import { defineCommand } from "../command.js";
import { printSetup, SETUP_FLAGS } from "../setup-report.js";

export default defineCommand({
  summary: "install the git hooks, and optionally a coding agent's",
  usage: ["[--agent <name>]... [--share-on-push] [--shared-hooks] [--dry-run]"],
  description: `Installs post-commit, post-rewrite and pre-push hooks beside any that you have, keeps
    snapshot.md out of commits, hides the private refs from fetches, and puts the manual where
    \`man\` finds it. It names each change, and running it again changes nothing. Saving works
    without it.

    It never edits a tracked hook, nor without \`--shared-hooks\` one that other repositories use.
    It prints the line to add instead.`,
  flags: {
    agent: {
      type: "list",
      value: "<name>",
      choices: AGENTS,
      help: "also install hooks and a skill for a coding agent",
    },
    "share-on-push": { type: "switch", help: "share redacted checkpoints on each 'git push'" },
    ...SETUP_FLAGS,
  },
  examples: [
    ["init", "Have checkpoints follow commits"],
    [`init --agent ${AGENTS[0]} --dry-run`, "See what setting up an agent would change"],
  ],
  settings: [["checkpoint.shareOnPush", "whether each 'git push' shares redacted checkpoints"]],
  async run(context, { flags }) {
    const report = await initRepository(await context.repo(), {
      agents: flags.agent,
      shareOnPush: flags["share-on-push"],
      sharedHooks: flags["shared-hooks"],
      dryRun: flags["dry-run"],
      launcher: LAUNCHER_PATH,
      manual: join(LAUNCHER_PATH, "..", "..", "docs", "git-checkpoint.1"),
    });
    return printSetup(context, report, flags.json);
  },
});
