import type { EntryInput } from "../../entry/schema.js";
import { unique } from "../../support/lists.js";
import { oneLine, truncate } from "../../support/text.js";
import { withReason } from "./decision-record.js";
import { divideWork, isStamped, progressOf } from "./progress.js";
import { isWork, type Topic } from "./topics.js";

type List =
  | "next"
  | "findings"
  | "decisions"
  | "questions"
  | "lessons"
  | "context"
  | "issues"
  | "routing"
  | "patterns";

/** Where in a note and its history an item stands. */
interface Place {
  isPast: boolean;
  inSession: boolean;
  headings: string[];
}

/** What still holds from a session that a later one has replaced. */
const LASTING: readonly Topic[] = ["decisions", "reason", "lessons", "context"];

const MAX_STATUS_LENGTH = 600;

/** The fields of an entry, as a note's items fill them. */
export class Fields {
  /** How many items were understood, the dropped ones too. */
  count = 0;
  /** How many decisions and steps the note itself has struck out or superseded. */
  dropped = 0;
  private readonly filled: EntryInput = {};
  private readonly later: string[] = [];
  /** The names of finished work, and for each step the names of the headings above it. */
  private readonly finishedNames = new Set<string>();
  private readonly namesAbove = new Map<string, string[]>();
  private isSessionStatus = false;
  private awaitsReason = false;

  /**
   * The backlog goes after the next steps. A step that is finished elsewhere is none, and nor are
   * those left under the heading of a phase that is.
   */
  result(): EntryInput {
    const finished = new Set(this.filled.findings);
    const next = unique([...(this.filled.next ?? []), ...this.later]).filter(
      (step) =>
        !finished.has(step) &&
        !this.namesAbove.get(step)?.some((name) => this.finishedNames.has(name)),
    );
    return { ...this.filled, next: next.length > 0 ? next : undefined };
  }

  add(list: List | "later", text: string): void {
    (list === "later" ? this.later : (this.filled[list] ??= [])).push(text);
    this.awaitsReason = list === "decisions";
    this.count++;
  }

  /** Files the items of one section. `rows` are its table's cells, if it has any. */
  file(topic: Topic, items: string[], place: Place, rows: string[][] = []): void {
    const { filled } = this;
    if (items.length === 0 || (place.isPast && !LASTING.includes(topic))) return;
    if (topic === "status") this.setStatus(items, place);
    else if (topic === "reason") this.addReason(items[0] ?? "");
    else if (topic === "cost") {
      filled.cost ??= items.join("\n");
      this.count++;
    } else if (topic === "changed") {
      const layers = rows.map(([layer = "", ...state]) => ({ layer, state: state.join(" — ") }));
      for (const row of rows.length > 0 ? layers : items.map((layer) => ({ layer })))
        (filled.changed ??= []).push(row);
      this.count++;
    } else for (const item of items) this.fileItem(topic, item, place);
  }

  private fileItem(topic: Topic, text: string, { headings }: Place): void {
    const unticked = text.replace(/^\[x\] */i, "");
    if (topic === "done") for (const name of phaseNamed(unticked)) this.finishedNames.add(name);
    if (topic === "next" || topic === "questions") this.fileWork(topic, text, headings);
    else if (isWork(topic)) this.fileWork("later", text, headings);
    else if (topic === "faults") this.fileWork("lessons", text);
    else if (topic === "done" || topic === "findings") this.add("findings", unticked);
    else if (topic === "issues" || topic === "routing") this.add(topic, text);
    else if (topic === "patterns") for (const use of usesOf(text)) this.add(topic, use);
    else if (topic === "decisions" || topic === "lessons" || topic === "context") {
      // A lesson may well be about something that was rejected.
      const isVoid = topic === "decisions" ? progressOf(text) === "dropped" : text.startsWith("~~");
      if (isVoid) this.drop();
      else this.add(topic, unticked);
    }
  }

  drop(): void {
    this.dropped++;
    this.count++;
    this.awaitsReason = false;
  }

  private fileWork(list: List | "later", text: string, headings: string[] = []): void {
    const { open, done } = divideWork(text);
    for (const each of open) this.namesAbove.set(each, headings.flatMap(phaseNamed));
    for (const name of done.flatMap(phaseNamed)) this.finishedNames.add(name);
    for (const each of open) this.add(list, each);
    for (const each of done) this.add("findings", each);
    if (open.length + done.length === 0) this.drop();
  }

  /** The latest session's status, else the first. Of a run of dated lines, the latest. */
  private setStatus(items: string[], { inSession }: Place): void {
    if (this.filled.status !== undefined && (this.isSessionStatus || !inSession)) return;
    const said = items.every(isStamped) ? items.toSorted().slice(-1) : items;
    this.filled.status = truncate(said.map(oneLine).join("; "), MAX_STATUS_LENGTH);
    this.isSessionStatus = inSession;
    this.count++;
  }

  private addReason(reason: string): void {
    const decision = this.awaitsReason ? this.filled.decisions?.pop() : undefined;
    if (decision) this.add("decisions", withReason(decision, reason));
    this.awaitsReason = false;
  }
}

/** The words of a line such as "Phase 2: Sync (soon) ✅". "Testing" names too little to match. */
function phaseNamed(text: string): string[] {
  const [line = ""] = text.slice(0, 200).toLowerCase().split("\n", 1);
  const name = (line.replace(/\(.*?\)/g, "").match(/[\p{L}\p{N}]+/gu) ?? []).join(" ");
  return /^\p{L}+ \d+ ./u.test(name) ? [name] : [];
}

/** `Review: 2x` is two uses. A count in words stays in the original text alone. */
function usesOf(item: string): string[] {
  const [, name = "", count = "0"] = /^([^:\n]{1,100}):[* ]{0,4}(\d{1,2}) ?[x×]/i.exec(item) ?? [];
  return Array.from({ length: Number(count) }, () => name.replaceAll("*", "").trim());
}
