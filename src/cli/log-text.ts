import { describeGit, isAutomatic } from "../entry/describe.js";
import { ENTRY_LISTS } from "../entry/items.js";
import type { Entry } from "../entry/schema.js";
import { oneLine, plural, truncate } from "../support/text.js";
import { markedItems, type Marks } from "../threads/marks.js";
import { describeClosed, entryLine, LIST_INDENT, minuteOf, shortLine } from "./entry-line.js";
import { styled, type Output } from "./output.js";

type Printer = (out: Output, entry: Entry & Marks) => void;

const MAX_TEXT_LENGTH = 400;

export const PRINTERS: Record<"oneline" | "usual" | "verbose", Printer> = {
  oneline: (out, entry) => out.line(...shortLine(entry)),
  usual: (out, entry) => out.hanging(LIST_INDENT, ...entryLine(entry)),
  verbose(out, entry) {
    out.hanging(LIST_INDENT, ...entryLine(entry));
    for (const [label, text] of detailsOf(entry)) {
      const shown = truncate(oneLine(text), MAX_TEXT_LENGTH);
      out.hanging(14, "    ", styled("dim", `${label}:`.padEnd(10)), shown);
    }
    out.line();
  },
};

function detailsOf(entry: Entry & Marks): [label: string, text: string][] {
  const {
    author,
    agent,
    git,
    status,
    session,
    conversations = [],
    finished = [],
    closed = [],
  } = entry;
  const lists = ENTRY_LISTS.map((list): [string, string[]] => {
    const texts = list.staysInForce ? markedItems(entry, list.singular) : entry[list.name];
    const isInferred = list.name === "next" && entry.nextInferred;
    return [list.label, isInferred ? texts.map((text) => `${text} (inferred)`) : texts];
  });
  const details: [string, (string | null | undefined)[]][] = [
    ["By", [agent?.name ? `${author.name}, with ${agent.name}` : author.name]],
    ["Git", [git && describeGit(git)]],
    ["Session", [session]],
    ["Part of", conversations.map(({ id }) => id)],
    ["Status", [status]],
    ["Finished", finished],
    ...lists,
    ["Closes", closed.map(describeClosed)],
  ];
  return details.flatMap(([label, texts]) =>
    texts.flatMap((text): [string, string][] => (text ? [[label, text]] : [])),
  );
}

/** Shows the newest of each run of automatic entries, and one line for the rest. */
export class RunFolder {
  private inRun = false;
  private hidden = 0;
  private oldest: Entry | undefined;

  constructor(
    private readonly out: Output,
    private readonly print: (entry: Entry) => Promise<void>,
  ) {}

  async add(entry: Entry): Promise<void> {
    if (isAutomatic(entry) && this.inRun) {
      [this.hidden, this.oldest] = [this.hidden + 1, entry];
      return;
    }
    await this.finish();
    this.inRun = isAutomatic(entry);
    await this.print(entry);
  }

  async finish(): Promise<void> {
    const { hidden, oldest } = this;
    [this.hidden, this.oldest] = [0, undefined];
    if (!oldest) return;
    // The line that stands for them would be no shorter than a single one.
    if (hidden === 1) return this.print(oldest);
    const count = plural(hidden, "more automatic checkpoint");
    this.out.line(
      styled("dim", `    … ${count} since ${minuteOf(oldest.createdAt)} (--no-fold lists them)`),
    );
  }
}
