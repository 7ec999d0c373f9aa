import { search, searchNearest, type SearchHit } from "../../actions/search/search.js";
import type { Snippet } from "../../actions/search/snippet.js";
import { LIST_OF } from "../../entry/items.js";
import { EXIT, NegativeAnswer } from "../../support/errors.js";
import { collect } from "../../support/lists.js";
import { oneLine, truncate } from "../../support/text.js";
import { describeRetirement } from "../../threads/marks.js";
import { defineCommand } from "../command.js";
import { diagnostic } from "../context.js";
import { entryLine, LIST_INDENT } from "../entry-line.js";
import { FILTER_FLAGS, readFilterFlags } from "../filter-flags.js";
import { styled, type Output, type Piece } from "../output.js";

const MAX_RETIRED = 3;
const MAX_NEAREST = 3;

export default defineCommand({
  summary: "find checkpoints by their words",
  usage: ["[--any] <word>... [<filters>]"],
  description: `Looks through every field and response for all of the words, ignoring case and
    accents. A word matches inside a longer one too. An argument in quotes is a phrase. The best
    matches come first: whole words, then titles, then other fields, then responses. When nothing
    matches, it shows the nearest on standard error and exits 1.

    With \`--any\` you can ask in your own words. It finds any of them, in other forms too, and ranks
    by relevance, with what is in force on this branch first.`,
  flags: {
    any: { type: "switch", help: "find any of the words or their forms, most relevant first" },
    ...FILTER_FLAGS,
  },
  words: [1, Infinity],
  examples: [
    ["search token race", "Both words, anywhere"],
    ['search "connection pool" --since "2 weeks ago"', "A phrase in recent checkpoints"],
    ["search --any why did we choose postgres", "Ask a question"],
  ],
  async run(context, { flags, words }) {
    const { out, err } = context;
    const repo = await context.repo();
    const filters = await readFilterFlags(repo, flags);
    let found = filters.limit === 0;
    for await (const hit of search(repo, words, { ...filters, any: flags.any })) {
      if (!found) await context.page();
      found = true;
      if (flags.json) out.json(hit);
      else printHit(out, hit);
      await out.keepPace();
    }
    if (found) return;
    const nearest = flags.any
      ? []
      : await collect(searchNearest(repo, words, { ...filters, limit: MAX_NEAREST }));
    const message = `no checkpoint matches '${words.join(" ")}'`;
    if (nearest.length === 0) {
      const hint = flags.any ? "try other words" : "try fewer or shorter words";
      throw new NegativeAnswer(message, { hint: `${hint}, or fewer filters` });
    }
    err.line(diagnostic("error", message, "these are the nearest, and --any lists more"));
    for (const hit of nearest) printHit(err, hit);
    return EXIT.negative;
  },
});

function printHit(out: Output, hit: SearchHit): void {
  out.hanging(LIST_INDENT, ...entryLine(hit));
  const field = styled("dim", `${hit.match.field}: `);
  out.wrapped("    ", field, ...highlight(hit.match), ...retirementsIn(hit));
}

/** The mark of the item that matched, or else each retired item of the checkpoint with its own. */
function retirementsIn({ retired = [], match }: SearchHit): Piece[] {
  const shown = oneLine(match.snippet).replace(/^…|…$/g, "").replace(/\s+/g, " ");
  return retired
    .map(({ kind, text, retired: by }) => {
      const isMatch = match.field === LIST_OF[kind] && text.replace(/\s+/g, " ").includes(shown);
      const mark = styled("bold", ` ${by ? describeRetirement(kind, by) : ""}`);
      return {
        isMatch,
        pieces: isMatch
          ? [mark]
          : ["\n    ", styled("dim", `${kind}: `), truncate(oneLine(text), 100), mark],
      };
    })
    .sort((a, b) => Number(b.isMatch) - Number(a.isMatch))
    .slice(0, MAX_RETIRED)
    .flatMap(({ pieces }) => pieces);
}

function highlight({ snippet, highlights }: Snippet): Piece[] {
  const pieces = highlights.flatMap(([start, end], at) => [
    snippet.slice(highlights[at - 1]?.[1] ?? 0, start),
    styled("match", snippet.slice(start, end)),
  ]);
  return [...pieces, snippet.slice(highlights.at(-1)?.[1] ?? 0)];
}
