import type { Redactor } from "../../redaction/redactor.js";
import { plainWords } from "../../entry/retired.js";
import { uniqueBy } from "../../support/lists.js";
import { memoised } from "../../support/memoised.js";
import { oneLine, truncate } from "../../support/text.js";
import type { Point, PrFacts, Quote } from "./facts.js";
import { inert } from "./inert.js";

/** GitHub refuses a description of more than 65,536 characters. */
const MAX_LENGTH = 60_000;
const MAX_QUOTE_LENGTH = 2000;

/** The points that a section keeps. The lists that only tell the story are shorter. */
const MAX_POINTS = { binding: 200, story: 20 };

interface Section {
  heading: string;
  /** Paragraphs that follow its list. */
  notes?: Point[];
  points: Point[];
  max: number;
  /** True when a cut keeps the start of the list and not the end. */
  keepsFirst?: boolean;
}

/**
 * The description as Markdown, ending with `footer`. Every line is built here from inert pieces,
 * since remark would load for longer than all the rest takes and does not escape references.
 */
export function writeDescription(
  facts: PrFacts,
  { footer, redactor, isShared }: { footer: string; redactor: Redactor; isShared: boolean },
): string {
  const { binding, story } = MAX_POINTS;
  const sections: Section[] = [
    { heading: "What and why", notes: facts.overview, points: facts.story, max: story },
    { heading: "Decisions", points: facts.decisions, max: binding },
    { heading: "Tried and dropped", points: facts.dropped, max: binding },
    { heading: "Evidence", points: facts.evidence, max: story, keepsFirst: true },
    { heading: "Open questions", points: facts.questions, max: binding },
    { heading: "Remaining steps", points: facts.steps, max: binding, keepsFirst: true },
  ];
  // An imported text may be a piece of a secret, which only its whole file shows.
  const hidePieces = memoised((whole: string) => redactor.excerptsOf([whole]));
  const quote = ({ text, entry }: Quote): string => {
    const redacted = redactor.text(hidePieces(entry.imported?.text ?? "")(text));
    return inert(truncate(oneLine(redacted), MAX_QUOTE_LENGTH));
  };
  const nameOf = memoised((name: string) => inert(truncate(redactor.text(name), 60)));
  const lineOf = memoised((point: Point): string => {
    const { label, remark, entry, details = [] } = point;
    const aside = [isShared && nameOf(entry.author.name), remark].filter(Boolean).join("; ");
    return [
      `${label ? `**${label}:** ` : ""}${quote(point)}${aside ? ` _(${aside})_` : ""}`,
      ...details.map((detail) => `  - ${detail.label}: ${quote(detail)}`),
    ].join("\n");
  });
  const write = (share: number): string => {
    const blocks = sections.flatMap((section) => blocksOf(section, share, lineOf));
    return blocks.length > 0 ? `${[...blocks, footer].join("\n\n")}\n` : "";
  };
  let text = write(1);
  for (let share = 0.7; text.length > MAX_LENGTH && share > 0.001; share *= 0.7)
    text = write(share);
  return text;
}

function blocksOf(section: Section, share: number, lineOf: (point: Point) => string): string[] {
  const room = Math.ceil(section.max * share);
  const once = (points: Point[]): Point[] =>
    uniqueBy(points, ({ text }) => plainWords(text)).filter(({ text }) => text.trim() !== "");
  const [notes, points] = [once(section.notes ?? []), once(section.points)];
  if (notes.length + points.length === 0) return [];
  const paragraphs = notes.slice(0, room).map(lineOf);
  const kept = section.keepsFirst ? points.slice(0, room) : points.slice(-room);
  const omitted = notes.length - paragraphs.length + points.length - kept.length;
  return [
    `## ${section.heading}`,
    kept.map((point) => `- ${lineOf(point)}`).join("\n"),
    ...paragraphs,
    omitted > 0 ? `_${omitted} more left out for length._` : "",
  ].filter(Boolean);
}
