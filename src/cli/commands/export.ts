import { exportLog } from "../../actions/import/export.js";
import type { FilesReport } from "../../actions/share/files/choose.js";
import { UsageError } from "../../support/errors.js";
import { formatBytes, plural } from "../../support/text.js";
import { defineCommand } from "../command.js";
import { describeFiles, printFiles } from "../files-report.js";
import type { Output } from "../output.js";

export default defineCommand({
  summary: "write the whole log as a git bundle",
  usage: ["<file> [--force] [--with-files [-- <path>...]]"],
  description: `Deleting a clone deletes its log. This writes the private log, with every response
    and correction, to one file that \`git checkpoint import\` merges by id and stock git reads.

    The bundle is verbatim and includes private entries, so only you can read the file. It replaces
    an earlier export whose records the log still has, and never a file that is not a bundle.

    \`--with-files\` adds the uncommitted files of this branch's latest shareable checkpoint, by the
    rules of \`push --with-files\`. After \`import\`, \`restore\` applies them.`,
  flags: {
    force: { type: "switch", short: "f", help: "replace a bundle that holds what the log lacks" },
    "with-files": {
      type: "switch",
      help: "add the uncommitted files of this branch's latest shareable checkpoint",
    },
    yes: { type: "switch", short: "y", help: "do not ask about the files" },
  },
  words: [1, 1],
  takesPaths: true,
  examples: [
    ["export ~/backups/project.bundle", "Back up the log"],
    ["export --with-files /media/stick/work.bundle", "Carry unfinished work without a remote"],
  ],
  async run(context, { flags, words, paths: rest }) {
    const withFiles = flags["with-files"];
    const [file = "", ...paths] = [...words, ...rest];
    if (paths.length > 0 && !withFiles) {
      throw new UsageError(`unexpected argument '${paths[0]}'`, {
        hint: "paths need --with-files",
      });
    }
    if (file === "-" || file === "") {
      throw new UsageError("export writes to a file", { hint: "name one, such as log.bundle" });
    }
    const asks = context.interactive && !flags.yes;
    const ask = (files: FilesReport): Promise<boolean> => {
      const out = flags.json ? context.err : context.out;
      out.line(`About to export ${describeFiles(files)}, not redacted:`);
      printFiles(out, files);
      return context.confirm("Whoever gets the bundle can read these. Export?");
    };
    const result = await exportLog(await context.repo(), file, {
      force: flags.force,
      withFiles,
      paths,
      confirmFiles: asks ? ask : undefined,
    });
    const records = plural(result.records, "record");
    if (flags.json) context.out.json(result);
    else context.out.line(`Exported ${records} to ${file} (${formatBytes(result.bytes)})`);
    if (result.files && !flags.json) printExported(context.out, result.files, asks);
    context.out.flush();
    context.reporter.warn(
      "the bundle is verbatim, with private entries and any secrets in them",
      "keep it out of commits, and share with 'git checkpoint push'",
    );
  },
});

function printExported(out: Output, files: FilesReport, asks: boolean): void {
  const wasListed = asks && files.sent.length > 0;
  if (files.sent.length > 0) out.line(`It holds ${describeFiles(files)}${wasListed ? "" : ":"}`);
  if (!wasListed) printFiles(out, files);
}
