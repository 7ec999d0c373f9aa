import { pushCheckpoints, type PushResult } from "../../actions/share/push.js";
import { defineCommand } from "../command.js";
import { printPreview, printPush, pushAsJson } from "../push-report.js";

export default defineCommand({
  summary: "share redacted copies of your checkpoints through a remote",
  usage: ["[<remote>] [--dry-run] [--with-responses]"],
  description: `Appends redacted copies of the checkpoints that the remote lacks to your own ref there,
    \`refs/checkpoints/shared/<author-key>\`, with their corrections, tombstones and links to commits.
    No branch or tag is pushed, and your pre-push hook does not run.

    Private checkpoints, responses, rescued files and checkpoints that hold only git state stay
    behind. On a terminal, the first push to a remote shows what would leave and asks.`,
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
    yes: { type: "switch", short: "y", help: "do not ask before the first push" },
  },
  words: [0, 1],
  examples: [
    ["push --dry-run", "See what would leave and what is redacted"],
    ["push", "Share with the team"],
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
  async run(context, { flags, words: [remote] }) {
    const confirm = (plan: PushResult): Promise<boolean> => {
      printPreview(flags.json ? context.err : context.out, plan);
      return context.confirm("Everyone who can read that remote will see this. Push?");
    };
    const result = await pushCheckpoints(await context.repo(), {
      remote,
      dryRun: flags["dry-run"],
      withResponses: flags["with-responses"],
      confirmFirst: context.interactive && !flags.yes ? confirm : undefined,
    });
    if (flags.json) return context.out.json(pushAsJson(result));
    if (!result.dryRun) return printPush(context.out, result);
    await context.page();
    printPreview(context.out, result);
  },
});
