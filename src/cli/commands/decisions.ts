import { listDecisions } from "../../actions/resume/decisions.js";
import { createdTime } from "../../entry/record.js";
import { oneLine, truncate } from "../../support/text.js";
import { localDate } from "../../support/time.js";
import { describeRetirement, type ListedItem } from "../../threads/marks.js";
import { defineCommand } from "../command.js";
import { LIMIT_FLAG, limitOf } from "../counts.js";
import { styled, type Output } from "../output.js";

export default defineCommand({
  summary: "list the decisions, lessons, context and open questions in force",
  usage: ["[-n <count>] [--branch <name>] [--all] [-- <path>...]"],
  description: `Lists what holds on this branch: what was saved on it, what it took from the branch that
    it was cut from, what was merged into it, and what is pinned. The pinned come first, then this
    branch's, then the newest. An empty list is not an error.

    With paths, it lists only the items that name them, or that were saved with work on them.`,
  flags: {
    ...LIMIT_FLAG,
    branch: {
      type: "text",
      value: "<name>",
      help: "list another branch's, without checking it out",
    },
    all: { type: "switch", help: "add the retired ones, each with what replaced it" },
  },
  words: [0, Infinity],
  takesPaths: true,
  examples: [
    ["decisions -- src/auth.ts", "What was decided about one file"],
    ["decisions --all --branch main", "What holds on main, and what no longer does"],
  ],
  async run(context, { flags, words, paths }) {
    const { branch, all } = flags;
    const options = { branch, all, paths: [...words, ...paths], limit: limitOf(flags) };
    const repo = await context.repo();
    const { out, err } = context;
    let isEmpty = true;
    for await (const item of listDecisions(repo, options)) {
      if (isEmpty) await context.page();
      isEmpty = false;
      if (flags.json) out.json(item);
      else printItem(out, item);
      await out.keepPace();
    }
    if (!isEmpty || flags.json || options.limit === 0) return;
    const subject = options.paths.length > 0 ? "for those paths" : "here";
    err.line(
      `Nothing is in force ${subject}; 'git checkpoint --decision "<what, and why>"' records a decision`,
    );
  },
});

function printItem(out: Output, item: ListedItem): void {
  const { kind, text, handle = "", entry, author, createdAt = "", branch, retired } = item;
  const facts = [
    truncate(oneLine(author?.name ?? ""), 40),
    localDate(new Date(createdTime({ createdAt }))),
    branch ? truncate(oneLine(branch), 60) : "no branch",
    item.pinned && "pinned",
    item.private && "private",
    entry,
  ];
  const mark = retired ? ` ${describeRetirement(kind, retired)}` : "";
  out.hanging(
    handle.length + 10,
    styled("yellow", handle),
    ` ${kind.padEnd(8)} ${oneLine(text)}`,
    styled("bold", mark),
  );
  out.line(" ".repeat(handle.length + 10), styled("dim", facts.filter(Boolean).join(", ")));
}
