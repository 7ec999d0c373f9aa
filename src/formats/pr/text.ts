import type { ListItem, Paragraph, PhrasingContent, RootContent } from "mdast";
import { plainWords } from "../../entry/retired.js";
import { heading, list, strong, text } from "../../markdown/nodes.js";
import { stringify } from "../../markdown/processor.js";
import type { Redactor } from "../../redaction/redactor.js";
import { uniqueBy } from "../../support/lists.js";
import { memoised } from "../../support/memoised.js";
import { oneLine, plural, truncate } from "../../support/text.js";
import type { Point, PrFacts, Quote } from "./facts.js";
import { inert, inertCode } from "./inert.js";

/** GitHub refuses a description of more than 65,536 characters. */
const MAX_LENGTH = 60_000;
const MAX_QUOTE_LENGTH = 2000;
const MAX_NAMED = 8;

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

/** What the description was made from, for its last line. None of it is redacted yet. */
export interface Source {
  /** Such as "3 checkpoints". */
  checkpoints: string;
  authors: string[];
  commit: string | undefined;
  base: string;
}

/** The description as Markdown. It is empty when there is nothing to say. */
export function writeDescription(facts: PrFacts, source: Source, redactor: Redactor): string {
  const { binding, story } = MAX_POINTS;
  const sections: Section[] = [
    { heading: "What and why", notes: facts.overview, points: facts.story, max: story },
    { heading: "Decisions", points: facts.decisions, max: binding },
    { heading: "Tried and dropped", points: facts.dropped, max: binding },
    { heading: "Evidence", points: facts.evidence, max: story, keepsFirst: true },
    { heading: "Open questions", points: facts.questions, max: binding },
    { heading: "Remaining steps", points: facts.steps, max: binding, keepsFirst: true },
  ];
  const writer = new PointWriter(redactor, source.authors.length > 1);
  const write = (share: number): string => {
    const blocks = sections.flatMap((section) => blocksOf(section, share, writer));
    return blocks.length > 0 ? stringify([...blocks, footerOf(source, redactor)]) : "";
  };
  let written = write(1);
  for (let share = 0.7; written.length > MAX_LENGTH && share > 0.001; share *= 0.7)
    written = write(share);
  return written;
}

const lineOf = (...children: PhrasingContent[]): Paragraph => ({ type: "paragraph", children });
const aside = (...children: PhrasingContent[]): PhrasingContent => ({ type: "emphasis", children });
const itemOf = (...children: ListItem["children"]): ListItem => ({
  type: "listItem",
  spread: false,
  children,
});

const nameOf = (name: string, redactor: Redactor): string => truncate(redactor.text(name), 60);

/** Redacts each point once, however often the description is shortened. */
class PointWriter {
  constructor(
    private readonly redactor: Redactor,
    private readonly namesAuthors: boolean,
  ) {}

  readonly line = memoised((point: Point): Paragraph => {
    const { label, remark, entry } = point;
    const name = this.namesAuthors && nameOf(entry.author.name, this.redactor);
    const about = [name, remark].filter(Boolean).join("; ");
    return lineOf(
      ...(label ? [strong(`${label}:`), text(" ")] : []),
      ...this.quote(point),
      ...(about ? [text(" "), aside(text("("), ...inert(about), text(")"))] : []),
    );
  });

  readonly item = memoised((point: Point): ListItem => {
    const details = (point.details ?? []).map((detail) =>
      itemOf(lineOf(text(`${detail.label}: `), ...this.quote(detail))),
    );
    return itemOf(this.line(point), ...(details.length > 0 ? [list(details)] : []));
  });

  // An imported text may be a piece of a secret, which only its whole file shows.
  private readonly hidePieces = memoised((whole: string) => this.redactor.excerptsOf([whole]));

  private quote({ text, entry }: Quote): PhrasingContent[] {
    const redacted = this.redactor.text(this.hidePieces(entry.imported?.text ?? "")(text));
    return inert(truncate(oneLine(redacted), MAX_QUOTE_LENGTH));
  }
}

function blocksOf(section: Section, share: number, writer: PointWriter): RootContent[] {
  const room = Math.ceil(section.max * share);
  const once = (points: Point[]): Point[] =>
    uniqueBy(points, ({ text }) => plainWords(text)).filter(({ text }) => text.trim() !== "");
  const [notes, points] = [once(section.notes ?? []), once(section.points)];
  if (notes.length + points.length === 0) return [];
  const paragraphs = notes.slice(0, room).map((note) => writer.line(note));
  const kept = section.keepsFirst ? points.slice(0, room) : points.slice(-room);
  const omitted = notes.length - paragraphs.length + points.length - kept.length;
  return [
    heading(2, section.heading),
    ...(kept.length > 0 ? [list(kept.map((point) => writer.item(point)))] : []),
    ...paragraphs,
    ...(omitted > 0 ? [lineOf(aside(text(`${omitted} more left out for length.`)))] : []),
  ];
}

function footerOf({ checkpoints, authors, commit, base }: Source, redactor: Redactor): Paragraph {
  const names = authors.slice(0, MAX_NAMED).map((name) => nameOf(name, redactor));
  const more = authors.length - names.length;
  return lineOf(
    aside(
      text(`From ${checkpoints} by `),
      ...inert(names.join(", ")),
      text(more > 0 ? ` and ${plural(more, "other")}, ` : ", "),
      text(commit ? `at ${commit} against ` : "against "),
      ...inertCode(redactor.text(base)),
      text("."),
    ),
  );
}
