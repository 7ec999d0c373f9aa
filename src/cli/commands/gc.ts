import { recordHookFailure } from "../../stores/hook-failures.js";
import { formatBytes } from "../../support/text.js";
import { compactStore } from "../../worktree/rescue/compact.js";
import { rescueUsage } from "../../worktree/rescue/usage.js";
import { defineCommand } from "../command.js";

export default defineCommand({
  summary: "compact the kept files now, as saves do by themselves",
  usage: ["[--auto]"],
  description: `Removes the copies of uncommitted files that have expired, and the oldest of those
    that do not fit in \`checkpoint.rescueMaxTotal\`, and has git compress the rest. Saves start it in
    the background when it is due, so you need it only to free space at once. It is safe to
    interrupt, and to run beside saves. The log does not change.`,
  flags: {
    auto: {
      type: "switch",
      help: "print nothing, and keep a failure for doctor, as a save runs it",
    },
  },
  examples: [["gc", "Apply a lower checkpoint.rescueMaxTotal now"]],
  settings: [
    [
      "checkpoint.rescueMaxTotal",
      "the most space that all kept files take; the oldest go first; 1g",
    ],
    ["gc.autoDetach", "false makes a save wait for its compaction, as git waits for its own"],
  ],
  async run(context, { flags }) {
    const repo = await context.repo();
    if (flags.auto) {
      return compactStore(repo).catch((error: unknown) => recordHookFailure(repo, "gc", error));
    }
    const before = rescueUsage(repo).bytes;
    await compactStore(repo);
    const usage = rescueUsage(repo);
    if (flags.json) return context.out.json({ before, ...usage });
    const [was, now, limit] = [before, usage.bytes, usage.limit].map(formatBytes);
    context.out.line(`The kept files took ${was}, and now take ${now} of at most ${limit}.`);
  },
});
