import { pushCheckpoints, type PushResult } from "../../actions/share/push.js";
import { UsageError } from "../../support/errors.js";
import { defineCommand } from "../command.js";
import { printPreview, printSummary } from "../push-preview.js";
import { printPush, pushAsJson } from "../push-report.js";

export default defineCommand({
  summary: "share redacted copies of your checkpoints through a remote",
  usage: ["[<remote>] [--dry-run] [--with-responses] [--with-files [-- <path>...]]"],
  description: `Appends redacted copies of the checkpoints that the remote lacks to your own ref there,
    \`refs/checkpoints/shared/<author-key>\`, with their corrections, tombstones and links to commits.
    No branch or tag is pushed, and your pre-push hook does not run.

    Private checkpoints, responses, uncommitted files and checkpoints that hold only git state stay
    behind. On a terminal, the first push to a remote sums up what would leave and asks.

    \`--with-files\` also sends the uncommitted files of this branch's latest shareable checkpoint,
    for \`restore\` on your other machine or a teammate's. It lists them, and asks on a terminal.
    They replace the files that you last sent for this branch. Any later push removes them once
    they expire, or once you forget or purge the checkpoint.

    Files cannot be redacted, so \`.env\` files, key files and any file in which a secret is found
    are withheld. Name such a file after \`--\` to send it too. Any other path sends only the files
    that it matches.`,
  flags: {
    "dry-run": {
      type: "switch",
      short: "n",
      help: "show exactly what would leave, and send nothing",
    },
    "with-responses": {
      type: "switch",
      help: "also send the responses of these checkpoints, redacted",
    },
    "with-files": {
      type: "switch",
      help: "also send the uncommitted files of this branch's latest shareable checkpoint",
    },
    yes: { type: "switch", short: "y", help: "do not ask before the first push, or about files" },
  },
  words: [0, 1],
  takesPaths: true,
  examples: [
    ["push --dry-run", "See what would leave and what is redacted"],
    ["push", "Share with the team"],
    ["push --with-files", "Carry unfinished work to another machine"],
    ["push --with-files -- .env", "The same, with a file that would be withheld"],
  ],
  settings: [
    ["checkpoint.remote", "the name or URL of the remote for checkpoints; origin by default"],
    ["checkpoint.redact", "a regular expression to redact besides the built-in rules; repeatable"],
    ["checkpoint.sign", "true signs the commits that you push, with your git signing key"],
    ["checkpoint.timeout", "seconds that a remote may stay silent; 30 by default, 0 for no limit"],
    ["checkpoint.authorKey", "the name of your shared ref; set by the first push"],
    [
      "checkpoint.formerEmail",
      "another address of yours whose imported checkpoints may be pushed; repeatable",
    ],
  ],
  async run(context, { flags, words, paths }) {
    const withFiles = flags["with-files"];
    const [remote, extra] = withFiles ? words : [...words, ...paths];
    if (extra !== undefined) {
      throw new UsageError(`unexpected argument '${extra}'`, { hint: "paths need --with-files" });
    }
    let wasAsked = false;
    const ask = (plan: PushResult): Promise<boolean> => {
      wasAsked = true;
      printSummary(flags.json ? context.err : context.out, plan);
      return context.confirm("Everyone who can read that remote will see this. Push?");
    };
    const confirm = context.interactive && !flags.yes ? ask : undefined;
    const result = await pushCheckpoints(await context.repo(), {
      remote,
      dryRun: flags["dry-run"],
      withResponses: flags["with-responses"],
      withFiles,
      paths,
      confirmFirst: confirm,
      confirmFiles: confirm,
    });
    if (flags.json) return context.out.json(pushAsJson(result));
    if (!result.dryRun) return printPush(context.out, result, wasAsked);
    await context.page();
    printPreview(context.out, result);
  },
});
