import { reasonsIn } from "../../actions/why/reasons.js";
import { whyInBatches, type WhyAnswer, type WhyTie } from "../../actions/why/why.js";
import { shortHash } from "../../entry/describe.js";
import { NegativeAnswer, UsageError } from "../../support/errors.js";
import { oneLine } from "../../support/text.js";
import { defineCommand } from "../command.js";
import { LIMIT_FLAG, limitOf } from "../counts.js";
import { entryLine } from "../entry-line.js";
import { styled, type Output } from "../output.js";

export default defineCommand({
  summary: "show the checkpoints behind a commit, a range, a file or a line",
  usage: ["<commit>|<range> [-n <count>]", "[--] <path>[:<line>[-<line>]] [-n <count>]"],
  description: `Goes from a commit, a range, a file's history or a line's blame to the checkpoints behind those
    commits, and shows their decisions, findings and lessons. It exits with 1 when there are none.

    The hooks link checkpoints to commits. Where no hook saw a cherry-pick, rebase or squash, the
    change is matched by patch id; where the author had no hooks, the tie is inferred. The answer
    says which.`,
  flags: LIMIT_FLAG,
  words: [0, 1],
  takesPaths: true,
  examples: [
    ["why HEAD", "What led to the latest commit"],
    ["why main..feature", "The reasons for each commit of a branch"],
    ["why src/auth.ts:42", "What we were thinking when this line was written"],
  ],
  async run(context, { flags, words, paths }) {
    const [target, ...others] = [...words, ...paths];
    if (target === undefined || others.length > 0) {
      throw new UsageError("'why' needs one commit or path", {
        hint: "try 'git checkpoint why HEAD'",
      });
    }
    const limit = limitOf(flags);
    const options = { limit, asPath: paths.length > 0 };
    let previous: WhyTie | undefined;
    for await (const answers of whyInBatches(await context.repo(), target, options)) {
      if (!previous) await context.page();
      for (const answer of answers) {
        if (flags.json) context.out.json(answer);
        else printAnswer(context.out, answer, previous);
        previous = answer.why;
      }
      context.out.flush();
    }
    if (!previous && limit !== 0) {
      throw new NegativeAnswer(`no checkpoint is behind '${target}'`, {
        hint: "'git checkpoint pull' fetches teammates', and 'git checkpoint search' looks by words",
      });
    }
  },
});

function printAnswer(out: Output, answer: WhyAnswer, previous: WhyTie | undefined): void {
  const { why: tie } = answer;
  if (!previous || headingOf(previous) !== headingOf(tie)) {
    out.line(previous ? "\n" : "", styled("bold", headingOf(tie)));
  }
  out.line("  ", ...entryLine(answer));
  const remark = remarkOn(tie);
  if (remark) out.line("    ", styled("dim", `(${remark})`));
  for (const { label, items } of reasonsIn(answer)) {
    for (const item of items) out.line(`    ${label}: ${item.replace(/\r?\n/g, "\n      ")}`);
  }
}

function headingOf({ how, commit, subject }: WhyTie): string {
  if (how === "uncommitted") return `Not committed, on top of ${shortHash(commit)}`;
  return `commit ${shortHash(commit)} ${oneLine(subject)}`;
}

function remarkOn({ how, matchedBy, original = "" }: WhyTie): string | undefined {
  if (how === "saved-after") return "saved just after the commit";
  if (how === "inferred")
    return "inferred: no hook saw the commit, and its author saved this just before";
  if (how !== "matched") return undefined;
  if (matchedBy === "cherry-pick-line") return `matched: cherry-picked from ${shortHash(original)}`;
  const whole = matchedBy === "combined-patch-id" ? "the whole branch up to " : "";
  return `matched by patch-id: the same change as ${whole}${shortHash(original)}`;
}
