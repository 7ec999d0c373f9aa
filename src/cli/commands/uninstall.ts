import { uninstallRepository } from "../../actions/setup/install.js";
import { defineCommand } from "../command.js";
import { printSetup, SETUP_FLAGS } from "../setup-report.js";

export default defineCommand({
  summary: "undo init, and keep the log",
  usage: ["[--global] [--shared-hooks] [--dry-run]"],
  description: `Removes what \`init\` added, for git and for agents, and gives each file its original
    bytes back. What you have added to those files since stays, and so does every checkpoint.
    A file that \`init\` kept out of commits, such as snapshot.md, stays ignored while it exists.`,
  flags: {
    global: { type: "switch", help: "undo 'init --global', and leave this repository as it is" },
    ...SETUP_FLAGS,
  },
  examples: [["uninstall --dry-run", "See what would be removed"]],
  async run(context, { flags }) {
    const report = await uninstallRepository(await context.repo(), {
      global: flags.global,
      sharedHooks: flags["shared-hooks"],
      dryRun: flags["dry-run"],
    });
    return printSetup(context, report, flags.json);
  },
});
