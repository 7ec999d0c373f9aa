import { DEFAULT_DAYS, status, type TeamStatus } from "../../actions/status/status.js";
import { remoteNames } from "../../git/branches.js";
import type { Repository } from "../../git/repository.js";
import { localDate, timeAgo } from "../../support/time.js";
import { defineCommand } from "../command.js";
import { styled } from "../output.js";
import { MAX_COLUMNS, statusTable } from "../status-table.js";

const MIN_COLUMNS = 70;

export default defineCommand({
  summary: "show who is working where, and what is blocked",
  usage: ["[--since <date>] [--all]"],
  description: `Shows a row for each person on each live branch, and for each open conversation: who
    and which agent, how long ago, the status, the next step, the open questions and what it waits
    for. Lost, interrupted and blocked work comes first.

    Work is live if it has a checkpoint from the last ${DEFAULT_DAYS} days and its branch is neither
    merged nor deleted. It reads what is in this clone, so run \`git fetch --prune\` and
    \`git checkpoint pull\` first for the latest.`,
  flags: {
    since: {
      type: "text",
      value: "<date>",
      help: `look back this far instead of ${DEFAULT_DAYS} days: 2026-06-09, '2 months ago'`,
    },
    all: { type: "switch", help: "add merged and deleted branches, and closed conversations" },
  },
  examples: [
    ["status", "Where everyone is this morning"],
    ["status --since '2 months ago' --all", "Older and finished work too"],
  ],
  quickParse: (argv) => (argv.length === 0 ? { flags: {}, words: [], paths: [] } : undefined),
  async run(context, { flags }) {
    const repo = await context.repo();
    const since =
      flags.since === undefined
        ? undefined
        : await (await import("../dates.js")).parseDate(repo, flags.since, "start");
    const found = await status(repo, { since, all: flags.all });
    const { out } = context;
    if (flags.json) {
      for (const row of found.rows) out.json({ ...row, lastPull: found.lastPull });
      return;
    }
    const screen = out.onScreen && (process.stdout.columns || Number(context.env.COLUMNS));
    const columns = Math.max(MIN_COLUMNS, Math.min(screen || MAX_COLUMNS, MAX_COLUMNS));
    await context.page();
    for (const line of statusTable(found.rows, columns)) out.line(...line);
    if (found.rows.length > 0) out.line();
    for (const line of closingLines(repo, found)) out.wrapped(styled("dim", line));
  },
});

function closingLines(repo: Repository, { rows, since, lastPull, ended }: TeamStatus): string[] {
  const day = localDate(new Date(since));
  const hasTeam = remoteNames(repo).length > 0 || !!repo.config.text("checkpoint.remote");
  return [
    `${rows.length > 0 ? "Live work" : "No live work"} since ${day}; --since looks further back.`,
    ended > 0 && `Left out as merged, deleted or closed: ${ended}; --all shows them.`,
    lastPull
      ? `Last pull: ${timeAgo(new Date(lastPull), new Date())}; 'git checkpoint pull' fetches teammates' latest.`
      : hasTeam && "Never pulled; 'git checkpoint pull' fetches teammates' checkpoints.",
  ].filter((line) => typeof line === "string");
}
