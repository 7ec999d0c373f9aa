import { checkWork, parseInterval, watchInterval, watchWork } from "../../actions/hooks/watch.js";
import type { WatchEvent } from "../../actions/hooks/watch.js";
import { fromRoot } from "../../git/paths.js";
import { plural } from "../../support/text.js";
import { localSeconds } from "../../support/time.js";
import { defineCommand } from "../command.js";

export default defineCommand({
  summary: "save on a timer, whenever something has changed",
  usage: ["[--interval <time>] [--once]"],
  description: `Runs in the foreground until Ctrl-C. Every five minutes it saves if files, commits,
    pushes, branches or tags have changed. Any other save in this worktree restarts the timer, and
    a timed save never comes within a minute of another save.

    When \`checkpoint.render\` includes \`session\`, each beat also updates SESSION_MEMORY.md, if only
    its timestamp.`,
  flags: {
    interval: {
      type: "text",
      value: "<time>",
      help: "such as 90s, 10m or 1h; a number is minutes",
    },
    once: { type: "switch", help: "check now and exit, for a scheduler of your own" },
  },
  examples: [["watch --interval 10m", "Lose ten minutes of work at most"]],
  settings: [["checkpoint.watchInterval", "the interval of 'watch'; 5m by default"]],
  async run(context, { flags }) {
    const given = flags.interval === undefined ? undefined : parseInterval(flags.interval);
    const repo = await context.repo();
    const { out, err } = context;
    const print = (event: WatchEvent): void => {
      const file = event.rendered && fromRoot(repo, event.rendered);
      if (flags.json) out.json(event);
      else out.line(`${describe(event, file)} [${localSeconds(new Date())}]`);
      out.flush();
    };
    if (flags.once) return print(await checkWork(repo));
    const intervalMs = given ?? watchInterval(repo);
    const stop = new AbortController();
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop.abort());
    const every =
      intervalMs % 60_000
        ? plural(intervalMs / 1000, "second")
        : plural(intervalMs / 60_000, "minute");
    if (repo.layout.workTree) err.line(`Checking for changes every ${every}. Ctrl-C stops.`);
    for await (const event of watchWork(repo, { intervalMs, signal: stop.signal })) print(event);
  },
});

function describe({ result, entry }: WatchEvent, file: string | undefined): string {
  if (entry) return file ? `✅ Context saved to ${file}` : `✅ Checkpoint ${entry.id} saved`;
  if (result === "waiting") return "Not saved: the last save was under a minute ago";
  return `No significant changes this period${file ? `; refreshed ${file}` : ""}`;
}
