import { statesNext } from "../../entry/describe.js";
import type { ItemKind } from "../../entry/items.js";
import { statedIn } from "../../entry/retired.js";
import type { Entry } from "../../entry/schema.js";
import type { Log } from "../../log/log.js";
import { groupBy, unique, uniqueBy } from "../../support/lists.js";
import { plural } from "../../support/text.js";
import { itemsOfConversation, readRecent } from "../../threads/conversations/read.js";
import { isOpen } from "../../threads/conversations/replay.js";
import type { Conversation } from "../../threads/conversations/state.js";
import { conversationIdsOf } from "../../threads/conversations/steps.js";
import { identityOf, itemsOf, type JudgedItem } from "../../threads/in-force.js";
import type { Range } from "../../threads/range.js";
import { titleOf } from "../items.js";
import { freshnessIn } from "./freshness.js";

/** Somebody's words, not yet redacted, with the checkpoint that holds them. */
export interface Quote {
  text: string;
  entry: Entry;
}

export interface Point extends Quote {
  /** Our words, before and after the text. */
  label?: string;
  remark?: string;
  /** More of somebody's words, each under a label. */
  details?: (Quote & { label: string })[];
}

/** What a description says. Each list is oldest first, unless it says otherwise. */
export interface PrFacts {
  /** The goals, the latest status, and the context in force. */
  overview: Point[];
  /** The titles of the checkpoints. */
  story: Point[];
  decisions: Point[];
  dropped: Point[];
  /** Newest first. */
  evidence: Point[];
  questions: Point[];
  steps: Point[];
}

/** `entries` are the shareable checkpoints of the range, newest first. */
export async function readFacts(log: Log, range: Range, entries: Entry[]): Promise<PrFacts> {
  const { branch } = range.ends.to;
  const ids = new Set(entries.map(({ id }) => id));
  const reading = unique(entries.flatMap(conversationIdsOf)).map((name) =>
    readRecent(log, name, undefined, (entry) => !entry.private && ids.has(entry.id)),
  );
  const conversations = (await Promise.all(reading)).flatMap((each) => each ?? []);
  const [items, evidence] = await Promise.all([
    judgedItems(range, entries, conversations),
    evidenceOf(log, range, entries, conversations),
  ]);
  const live = uniqueBy(
    items.filter(({ retiredBy }) => !retiredBy),
    identityOf,
  );
  const inForce = (kind: ItemKind): Point[] => live.filter((item) => item.kind === kind);
  const isLive = new Set(live.map(identityOf));
  const superseded = uniqueBy(items, identityOf).filter(
    (item) => item.kind === "decision" && !isLive.has(identityOf(item)),
  );
  const tasks = conversations.flatMap((each) => each.items).filter(({ inferred }) => !inferred);
  const task = ({ subject, entry, detail }: (typeof tasks)[0], label?: string): Point => ({
    ...{ text: subject, entry, label },
    details: detail ? [{ label: "Detail", text: detail, entry }] : [],
  });
  // A status and next steps belong to the branch's own work. A renamed branch may have none yet.
  const onBranch = entries.filter(({ git }) => (git?.branch ?? branch) === branch);
  const own = onBranch.length > 0 ? onBranch : entries;
  return {
    overview: [
      ...conversations.flatMap(({ intent, latest }) =>
        intent ? { label: "Goal", text: intent, entry: latest } : [],
      ),
      ...statusOf(own),
      ...inForce("context").map((item) => ({ ...item, label: "Context" })),
    ],
    story: entries.toReversed().flatMap((entry) => {
      const text = titleOf(entry);
      return text ? { text, entry } : [];
    }),
    decisions: inForce("decision"),
    dropped: [
      ...superseded.map((item) => replaced(item, ids)),
      ...tasks.flatMap((each) =>
        each.state === "abandoned" && !each.swept ? task(each, "Abandoned") : [],
      ),
      ...inForce("lesson").map((item) => ({ ...item, label: "Lesson" })),
    ],
    evidence,
    questions: [
      ...inForce("question"),
      ...tasks.flatMap((each) => (each.state === "waiting-user" ? task(each) : [])),
    ],
    steps: [
      ...nextSteps(own),
      ...tasks.flatMap((each) => {
        if (each.state === "deferred") return task(each, "Deferred");
        if (!isOpen(each) || each.state === "waiting-user") return [];
        return task(each, each.state === "waiting-external" ? "Waiting" : undefined);
      }),
    ],
  };
}

/** The range's items, and the earlier ones that it retires, as they stand at its tip. */
async function judgedItems(
  { inForce }: Range,
  entries: Entry[],
  conversations: Conversation[],
): Promise<JudgedItem[]> {
  const inDocuments = conversations
    .flatMap(itemsOfConversation)
    .filter(({ entry }) => entry.conversations?.some(({ document }) => document !== undefined));
  const oldestFirst = entries.toReversed();
  const [stated, closed] = await Promise.all([
    inForce.judge([...oldestFirst.flatMap(itemsOf), ...inDocuments]),
    Promise.all(oldestFirst.map((entry) => inForce.closedBy(entry))),
  ]);
  const earlier = closed.flatMap((each, at) =>
    each.map((item) => ({ ...item, retiredBy: oldestFirst[at] })),
  );
  return [...stated, ...earlier].filter(({ entry }) => !entry.private);
}

function replaced({ text, entry, retiredBy }: JudgedItem, ids: Set<string>): Point {
  const remark = ids.has(entry.id) ? undefined : "decided before this branch";
  const point = { label: "Dropped", text, entry, remark };
  if (!retiredBy || retiredBy.private) return point;
  // Of several decisions, nothing says which one took its place.
  const [only, other] = statedIn(retiredBy, "decision");
  const [label, words] = only && !other ? ["Instead", only] : ["When", titleOf(retiredBy)];
  return words ? { ...point, details: [{ label, text: words, entry: retiredBy }] } : point;
}

const isSaid = (entry: Entry): boolean => entry.kind === "snapshot" && !entry.automatic;

/** How many checkpoints came after one. What it says of the present may have been overtaken. */
function ageOf(entry: Entry, entries: Entry[]): string | undefined {
  const later = entries.slice(0, entries.indexOf(entry)).filter(isSaid).length;
  return later > 0 ? `said ${plural(later, "checkpoint")} before the latest` : undefined;
}

function statusOf(entries: Entry[]): Point[] {
  const entry = entries.find(({ status }) => status?.trim());
  if (!entry) return [];
  return [{ label: "Status", text: entry.status ?? "", entry, remark: ageOf(entry, entries) }];
}

/** Each author's latest. A conversation keeps its own, and a step that anyone finished is done. */
function nextSteps(entries: Entry[]): Point[] {
  const stating = entries.filter((entry) => statesNext(entry) && !entry.nextInferred);
  const byAuthor = groupBy(stating, ({ author }) => author.email.toLowerCase());
  return [...byAuthor.values()].flatMap(([entry]) => {
    if (!entry || entry.conversations?.length) return [];
    const done = entries.slice(0, entries.indexOf(entry)).flatMap(({ finished = [] }) => finished);
    const remark = ageOf(entry, entries);
    return entry.next.flatMap((text) => (done.includes(text) ? [] : { text, entry, remark }));
  });
}

function evidenceOf(
  log: Log,
  range: Range,
  entries: Entry[],
  conversations: Conversation[],
): Promise<Point[]> {
  const freshness = freshnessIn(log.repo, range);
  const claims = groupBy(
    conversations.flatMap(({ evidence }) => evidence),
    ({ entry }) => entry.id,
  );
  const points = entries.flatMap((entry): Point[] => [
    ...entry.findings.map((text) => ({ text, entry })),
    ...(claims.get(entry.id) ?? []).map(({ claim, basis, result, source, reproduce, limits }) => {
      const parts = { Result: result, Source: source, "To reproduce": reproduce, Limits: limits };
      const details = Object.entries(parts).flatMap(([label, text]) =>
        text?.trim() ? { label, text, entry } : [],
      );
      return { text: claim, entry, details, remark: basis };
    }),
  ]);
  return Promise.all(
    points.map(async (point) => ({
      ...point,
      remark: [point.remark, await freshness(point.entry)].filter(Boolean).join("; "),
    })),
  );
}
