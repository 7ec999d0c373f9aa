import { search, type SearchHit } from "../../actions/search/search.js";
import type { Snippet } from "../../actions/search/snippet.js";
import { LIST_OF } from "../../entry/items.js";
import { NegativeAnswer } from "../../support/errors.js";
import { oneLine, truncate } from "../../support/text.js";
import { describeRetirement } from "../../threads/marks.js";
import { defineCommand } from "../command.js";
import { entryLine } from "../entry-line.js";
import { FILTER_FLAGS, readFilterFlags } from "../filter-flags.js";
import { styled, type Piece } from "../output.js";

const MAX_RETIRED = 3;

export default defineCommand({
  summary: "find checkpoints by their words",
  usage: ["<word>... [<filters>]"],
  description: `Looks through every field and response for all of the words, ignoring case and
    accents. A word matches inside a longer one too. An argument in quotes is a phrase. The best
    matches come first: whole words, then titles, then other fields, then responses. Exits 1 when
    nothing matches.`,
  flags: FILTER_FLAGS,
  words: [1, Infinity],
  examples: [
    ["search token race", "Both words, anywhere"],
    ['search "connection pool" --since "2 weeks ago"', "A phrase in recent checkpoints"],
  ],
  async run(context, { flags, words }) {
    const { out } = context;
    const repo = await context.repo();
    const filters = await readFilterFlags(repo, flags);
    let found = filters.limit === 0;
    for await (const hit of search(repo, words, filters)) {
      if (!found) await context.page();
      found = true;
      if (flags.json) out.json(hit);
      else
        out.line(
          ...entryLine(hit),
          "\n    ",
          styled("dim", `${hit.match.field}: `),
          ...highlight(hit.match),
          ...retirementsIn(hit),
        );
      await out.keepPace();
    }
    if (found) return;
    throw new NegativeAnswer(`no checkpoint matches '${words.join(" ")}'`, {
      hint: "try fewer or shorter words, or fewer filters",
    });
  },
});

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
