import { exportLog } from "../../actions/import/export.js";
import { UsageError } from "../../support/errors.js";
import { formatBytes, plural } from "../../support/text.js";
import { defineCommand } from "../command.js";

export default defineCommand({
  summary: "write the whole log as a git bundle",
  usage: ["<file> [--force]"],
  description: `Deleting a clone deletes its log. This writes the private log, with every response
    and correction, to one file that \`git checkpoint import\` merges by id and stock git reads.

    The bundle is verbatim and includes private entries, so only you can read the file. It replaces
    an earlier export whose records the log still has, and never a file that is not a bundle.`,
  flags: {
    force: { type: "switch", short: "f", help: "replace a bundle that holds what the log lacks" },
  },
  words: [1, 1],
  examples: [["export ~/backups/project.bundle", "Back up the log"]],
  async run(context, { flags, words: [file = ""] }) {
    if (file === "-" || file === "") {
      throw new UsageError("export writes to a file", { hint: "name one, such as log.bundle" });
    }
    const result = await exportLog(await context.repo(), file, { force: flags.force });
    const records = plural(result.records, "record");
    if (flags.json) context.out.json(result);
    else context.out.line(`Exported ${records} to ${file} (${formatBytes(result.bytes)})`);
    context.out.flush();
    context.reporter.warn(
      "the bundle is verbatim, with private entries and any secrets in them",
      "keep it out of commits, and share with 'git checkpoint push'",
    );
  },
});
