import type { ListItem, RootContent } from "mdast";
import { ENTRY_LISTS, type ListName } from "../entry/items.js";
import type { EntryInput } from "../entry/schema.js";
import { plainSpaces } from "../formats/notes/note.js";
import { opensWithTick } from "../formats/notes/progress.js";
import { topicOf, type Topic } from "../formats/notes/topics.js";
import { blocksIn } from "../markdown/outline.js";
import { fold, oneLine } from "../support/text.js";

// A checkpoint as a person writes it: a title, and then plain Markdown sections.

const LINES = ["status", "session", "project", "phase"] as const;

/** The fields that a message can hold. `finished` are the steps that are ticked. */
export type Message = Pick<EntryInput, "title" | "finished" | ListName | (typeof LINES)[number]>;

const HELP_START = "<!-- git checkpoint:";
const HELP = [
  "The first line is the title. Fill in the sections that you need, one item to a",
  "bullet. Tick a next step to finish it, or delete it to drop it. You can add",
  "## Status, ## Session, ## Project and ## Phase. An empty file cancels.",
];

const NEXT_FIRST = ENTRY_LISTS.toSorted(
  (a, b) => Number(b.name === "next") - Number(a.name === "next"),
);

const bullet = (text: string): string => `- ${text.replace(/\r?\n(?=.)/g, "\n  ")}`;

/** The text that the editor opens on. */
export function writeMessage(message: Message, notes: readonly string[]): string {
  const { title = "", next = [], finished = [] } = message;
  const steps = [...next.map((step) => `[ ] ${step}`), ...finished.map((step) => `[x] ${step}`)];
  const sections = [
    ...LINES.flatMap((name) =>
      message[name]
        ? `## ${name.replace(/^./, (letter) => letter.toUpperCase())}\n${message[name]}`
        : [],
    ),
    ...NEXT_FIRST.map(({ name, heading }) => {
      const items = name === "next" ? steps : (message[name] ?? []);
      return [`## ${heading}`, ...(items.length > 0 ? items : [""]).map(bullet)].join("\n");
    }),
  ];
  const help = [HELP_START, ...HELP, ...notes, "-->"].join("\n");
  return `${[oneLine(title), ...sections, help].join("\n\n")}\n`;
}

type Field = Exclude<keyof Message, "title">;

/** A message may also use the headings that `import` knows, such as "To do" and "Gotchas". */
const TOPIC_FIELDS: Partial<Record<Topic, Field>> = {
  next: "next",
  remaining: "next",
  done: "finished",
  decisions: "decisions",
  questions: "questions",
  lessons: "lessons",
  context: "context",
};

function fieldOf(heading: string): Field | undefined {
  const words = fold(heading).replace(/[:*_]/g, "").trim();
  const list = ENTRY_LISTS.find(({ name, singular, heading }) =>
    [name, singular, heading.toLowerCase()].includes(words),
  );
  const named = topicOf(heading);
  // "Changes" is finished work too, but only what is called so finishes steps.
  const isSure = named?.topic !== "done" || /\b(?:done|finished|completed)\b/.test(words);
  const other = named?.isExact && isSure ? TOPIC_FIELDS[named.topic] : undefined;
  return list?.name ?? LINES.find((name) => name === words) ?? other;
}

/** A heading's words and depth. A line such as `Decisions:` counts if it names a field. */
function headingOf(node: RootContent, source: string): [string, number] | undefined {
  if (node.type === "heading" && source.startsWith("#"))
    return [source.replace(/^#+|\s#+$/g, "").trim(), node.depth];
  const [, label] = /^([\p{L} *]{1,30})(?::\**|\n[-=]{3,})$/u.exec(source) ?? [];
  return label && node.type !== "list" && fieldOf(label) ? [label, LABEL_DEPTH] : undefined;
}

const LABEL_DEPTH = 7;

/**
 * Reads a message. A section that is there gives its field, even an empty one. Text outside the
 * sections that it knows becomes findings, so no word is dropped.
 */
export function readMessage(saved: string): Message {
  const whole = saved
    .replace(/\r\n?/g, "\n")
    .replace(new RegExp(`^${HELP_START}[^]*?-->`, "m"), "");
  const [, first = "", rest = ""] = /^\s*(.*)(?:\n={3,}$)?([^]*)/m.exec(whole) ?? [];
  const hasTitle = !/^(#{2,6}|[-*+])(\s|$)/.test(first);
  const text = hasTitle ? rest : first + rest;
  const found = new Map<Field, string[]>();
  const itemsOf = (field: Field): string[] =>
    found.get(field) ?? found.set(field, []).get(field) ?? [];
  let section: { field: Field; prefix: string } = { field: "findings", prefix: "" };
  // The known sections that are open, outermost first. A subheading only groups their items.
  let open: { field: Field; depth: number }[] = [];
  let emptyHeading: string | undefined;
  const add = (field: Field, item: string): void => {
    if (item === "") return;
    // A finished step is matched with the open one by its own words.
    itemsOf(field).push(field === "finished" ? item : section.prefix + item);
    emptyHeading = undefined;
  };
  const closeSection = (): void => {
    if (emptyHeading) itemsOf("findings").push(emptyHeading);
  };
  for (const { node, start, end, base } of blocksIn(plainSpaces(text))) {
    const source = text.slice(start, end).trim();
    const [heading, depth = 0] = headingOf(node, source) ?? [];
    if (heading !== undefined) {
      closeSection();
      const field = fieldOf(heading);
      open = [...open.filter((each) => each.depth < depth), ...(field ? [{ field, depth }] : [])];
      section = {
        field: open.at(-1)?.field ?? "findings",
        prefix: field ? "" : `${heading.replace(/:$/, "")}: `,
      };
      emptyHeading = field ? undefined : heading;
      if (field) itemsOf(field);
    } else if (node.type === "list") {
      for (const [at, item] of node.children.entries()) {
        const stop = startOf(node.children[at + 1], base) ?? end;
        const words = itemText(text.slice(startOf(item, base), stop));
        const [box, tick] = /^\[([ x]?)\](?:\s+|$)/i.exec(words) ?? [];
        const isStep = box !== undefined && ["next", "finished"].includes(section.field);
        const isTicked = isStep ? !!tick?.trim() : section.field === "next" && opensWithTick(words);
        const field = isTicked ? "finished" : isStep ? "next" : section.field;
        add(
          field,
          isStep ? words.slice(box.length) : isTicked ? words.replace(/^\S+\s+/, "") : words,
        );
      }
    } else if (belongsToLast(node) && itemsOf(section.field).length > 0) {
      const items = itemsOf(section.field);
      items.push(`${items.pop()}\n\n${source}`);
    } else if (node.type !== "thematicBreak") add(section.field, source);
  }
  closeSection();
  const title = hasTitle ? first.replace(/^#\s+/, "").trim() : "";
  const fields = Array.from(found, ([field, items]) => [
    field,
    LINES.some((name) => name === field) ? oneLine(items.join(" ")) : items,
  ]);
  return { ...(title && { title }), ...(Object.fromEntries(fields) as Message) };
}

const belongsToLast = ({ type }: RootContent): boolean => type === "code" || type === "table";

function startOf(item: ListItem | undefined, base: number): number | undefined {
  const offset = item?.position?.start.offset;
  return offset === undefined ? undefined : base + offset;
}

/** A list item as it was typed, without its bullet and the indent that the bullet needs. */
function itemText(source: string): string {
  const [marker = ""] = /^\s*(?:[-*+]|\d+[.)])[ \t]?/.exec(source) ?? [];
  const indent = new RegExp(`\\n {0,${marker.length}}`, "g");
  return source.slice(marker.length).replace(indent, "\n").trim();
}

export const isEmptyMessage = (message: Message): boolean =>
  Object.values(message).every((value) => value.length === 0);
