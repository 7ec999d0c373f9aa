import { oneLine, plural, truncate } from "../../support/text.js";
import { findDate, type WrittenDate } from "./dates.js";
import { recordIn, type DecisionRecord } from "./decision-record.js";
import { Fields } from "./fields.js";
import { asItem, endsItem, hasItemHeadings, isOneItem } from "./heading-items.js";
import { contentOf } from "./items.js";
import { splitLabel } from "./labels.js";
import type { Note } from "./note.js";
import { outlineOf, type Part } from "./outline.js";
import { hasBox, holdsBox, holdsOpenBox, openInTracker } from "./progress.js";
import { ownTopic, scopeOf, type Scope } from "./scope.js";
import { findSessions, type Session } from "./sessions.js";
import { isWork, topicOf, type Topic } from "./topics.js";

type Classified = Pick<Note, "fields" | "textOnly" | "dropped">;

/** The topics that a label such as `Next:` can give to one item. */
const LABEL_TOPICS: readonly Topic[] = [
  "next",
  "remaining",
  "done",
  "decisions",
  "questions",
  "lessons",
  "reason",
  "status",
];
/** The topics under which a list with progress marks is a list of work. */
const MAY_TRACK_WORK: readonly Topic[] = ["text", "done", "findings", "status"];
/** These are about the note, wherever they stand. */
const ABOUT_THE_NOTE = /^\W{0,4}(?:last (?:updated?|modified)|updated|date|author)\W{0,3}:/i;

/** The fields that the sections of one entry fill. */
export const classify = (text: string): Classified => new Classifier(text, true).read().result();

/** Gives each part of a note a topic, and files each of its items by that topic and its progress. */
export class Classifier {
  /** The part that is the whole note: the one under its title, if it has one. */
  readonly top: Part;
  /** The latest session's heading, and the latest part's date. */
  latest: { title?: string; date?: WrittenDate } = {};
  private readonly fields = new Fields();
  private readonly textOnly: string[] = [];
  private pastSessions = 0;
  /** True for a file with no list and no section, whose paragraphs are all that it has. */
  private readonly isProse: boolean;

  constructor(
    text: string,
    /** True for one of a file's snapshots, whose tables tell how things stood and not what to do. */
    private readonly isSnapshot = false,
  ) {
    const root = outlineOf(text);
    const [first, ...others] = root.children.filter(({ title }) => title);
    this.top = first?.depth === 1 && others.length === 0 && root.body.trim() === "" ? first : root;
    this.isProse = !/^[ \t]*(?:[-*+•]|\d+[.)]) |^##/m.test(text);
  }

  /** `suggested` is the topic that the file's name suggests. */
  read(suggested?: Topic): this {
    const named = topicOf(this.top.title)?.topic;
    const topic = hasItemHeadings(named) || named === "done" ? named : suggested;
    this.fill(this.top, { topic, isFirm: false, isPast: false, inSession: false, headings: [] });
    return this;
  }

  addRecord({ text, standing }: DecisionRecord): void {
    if (standing === "dropped") this.fields.drop();
    else if (standing === "proposed") this.fields.add("questions", `Proposed: ${text}`);
    else this.fields.add("decisions", text);
  }

  result(): Classified {
    const { fields, pastSessions } = this;
    // The git state is read apart from the other fields.
    const textOnly = this.textOnly.filter((title) => !/^\W*git (?:state|status)/i.test(title));
    if (pastSessions > 0)
      textOnly.unshift(`the status and steps of ${plural(pastSessions, "earlier session")}`);
    return { fields: fields.result(), textOnly, dropped: fields.dropped };
  }

  private fill(part: Part, scope: Scope): void {
    this.fillBody(part.body, scope);
    // Dates among the steps say when they are due or were added, and replace nothing.
    const isSchedule = isWork(scope.topic) && !part.children.some(hasPlan);
    const [children, sessions] = isSchedule ? [part.children] : findSessions(part.children);
    for (const child of children) {
      const [count, listed] = [this.fields.count, this.textOnly.length];
      const session = sessions?.get(child);
      this.visit(child, scope, session);
      if (session?.isWhole && !session.isLatest && scope.topic !== "decisions") {
        this.textOnly.length = listed;
        this.pastSessions++;
      } else if (this.fields.count === count && saysSomething(child)) {
        const name = child.title || `"${truncate(oneLine(child.body.slice(0, 99)), 40)}"`;
        this.textOnly.splice(listed, Infinity, name);
      }
    }
  }

  private visit(part: Part, outer: Scope, session?: Session): void {
    // A rule ends a section, though decisions are often parted by rules.
    const isCutOff = part.afterRule && outer.isFirm;
    if (isCutOff && !part.title) return;
    const above =
      isCutOff && outer.topic !== "decisions"
        ? { ...outer, topic: undefined, isFirm: false }
        : outer;
    const own = ownTopic(part, above);
    const isListed = above.topic === "decisions" && (own === undefined || own === "void");
    const mayBeRecord = part.title && (isListed || (!isWork(above.topic) && !hasPlan(part)));
    const record = mayBeRecord && recordIn(part, isListed ? "listed" : "none");
    if (record) return this.addRecord(own === "void" ? { ...record, standing: "dropped" } : record);
    if (own === "void" && (isListed || !session?.isWhole)) return;

    const scope = {
      ...scopeOf(above, session?.isWhole ? undefined : own, session),
      headings: [...above.headings, part.title],
    };
    this.fillHeading(part, scope);
    if (session && !scope.isPast) {
      const date = session.date ?? this.latest.date;
      this.latest = session.isWhole ? { title: part.title, date } : { date, ...this.latest };
    }
    if (!scope.topic || own || session || !part.title || !isOneItem(part, scope))
      return this.fill(part, scope);
    this.fields.file(scope.topic, [asItem(part)], scope);
    for (const child of part.children.filter(endsItem)) this.visit(child, scope);
  }

  /** `## Status: tests pass` and `## Next: deploy` say it in the heading itself. */
  private fillHeading({ title, body, children }: Part, scope: Scope): void {
    const [label = "", value] = splitLabel(title) ?? [];
    const { topic, isExact } = topicOf(label) ?? {};
    if (!value || !isExact || findDate(value)?.text === value) return;
    const isEmpty = body.trim() === "" && children.length === 0;
    if (topic === "status" || (topic === "next" && scope.topic === topic && isEmpty))
      this.fields.file(topic, [value], scope);
  }

  private fillBody(body: string, scope: Scope): void {
    const { topic = "text", isFirm } = scope;
    if (topic === "text" && !holdsBox(body) && !/^[^:\n]{1,50}:|[|✅✔✓]/m.test(body)) return;
    const { items, rows } = contentOf(body);
    const listed = items.flatMap(({ text, isListed }) => (isListed ? text : []));
    const tracked = openInTracker(!this.isSnapshot && MAY_TRACK_WORK.includes(topic) ? listed : []);
    const lastListed = items.findLastIndex(({ isListed }) => isListed);
    let run: string[] = [];
    const flush = (): void => {
      this.fields.file(topic, run, scope, rows);
      run = [];
    };
    for (const [at, { text, isListed }] of items.entries()) {
      if (ABOUT_THE_NOTE.test(text)) continue;
      const labelled = underLabel(text, scope);
      if (labelled) {
        // A reason goes with the decision just before it.
        if (topic === "decisions") flush();
        this.fields.file(labelled.topic, labelled.items, scope);
      } else if (
        tracked.has(text) ||
        (holdsOpenBox(text) && !isWork(topic) && topic !== "questions")
      ) {
        // An unticked box is work to do under any heading.
        this.fields.file("later", [text], scope);
      } else if (isFirm && lastListed >= 0 && at > lastListed && isRemark(text, topic)) {
        this.fields.file("findings", [text], scope);
      } else if (isFirm || isListed || this.isProse) run.push(text);
    }
    flush();
  }
}

/** What an item such as `Next: …` holds, if its label takes it out of its section's topic. */
function underLabel(
  text: string,
  { topic: above, isFirm }: Scope,
): { topic: Topic; items: string[] } | undefined {
  const [label = "", value = ""] = (hasBox(text) ? undefined : splitLabel(text)) ?? [];
  const { topic, isExact } = topicOf(label) ?? {};
  // "Remaining: 12 tests" is a count, and no step.
  const isCount = (topic === "remaining" || topic === "done") && /^\d+\b(?![.)])/.test(value);
  if (!topic || !isExact || (isCount && !isWork(above))) return undefined;
  if (isCount) return { topic: "text", items: [] };
  // A decision's context, status and consequences are not decisions.
  if (above === "decisions" && ["text", "context", "status"].includes(topic))
    return { topic: "text", items: [] };
  if (!LABEL_TOPICS.includes(topic) || (topic === above && topic !== "decisions")) return undefined;
  // "Fixed: …" and "Why: …" among the lessons are part of a lesson.
  const isDetail =
    (topic === "status" && above !== "findings") ||
    (topic === "done" && !isWork(above)) ||
    (topic === "reason" && above !== "decisions" && above !== "text");
  return isFirm && isDetail
    ? undefined
    : { topic, items: contentOf(value).items.map((item) => item.text) };
}

/** A paragraph after a list of steps or decisions remarks on it, unless it carries the list on. */
function isRemark(text: string, topic: Topic): boolean {
  if (topic === "decisions") return /^(?:this|these|the above|see)\b/i.test(text);
  return isWork(topic) && !/^\W*(?:then|next|after|also|finally|once|later|first)\b/i.test(text);
}

const hasPlan = ({ children }: Part): boolean =>
  children.some(({ title }) => topicOf(title)?.topic === "next");

/** False for a section that is empty, or says that it is. */
const saysSomething = ({ body, children }: Part): boolean =>
  body.length > 200 ||
  contentOf(body).items.some(({ text }) => !ABOUT_THE_NOTE.test(text)) ||
  children.some(saysSomething);
