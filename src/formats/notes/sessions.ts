import { groupBy } from "../../support/lists.js";
import { daysMeant, findDate, settledOrder, type WrittenDate } from "./dates.js";
import { labelled, labelsIn } from "./labels.js";
import type { Part } from "./outline.js";
import { namesSession, topicOf } from "./topics.js";

/** A part that tells how things stood at one time. */
export interface Session {
  date: WrittenDate | undefined;
  /** False when a later part beside it has replaced it. */
  isLatest: boolean;
  /** False for a dated section on one topic, such as "Next steps (2026-03-01)". */
  isWhole: boolean;
}

interface Stamp {
  part: Part;
  date: WrittenDate | undefined;
  number: number | undefined;
  /** Only parts of one series replace each other. It is empty for whole sessions. */
  series: string;
}

function stampOf(part: Part): Stamp | undefined {
  const { title, body } = part;
  const dated = findDate(title);
  const isSession =
    namesSession(title) || /^\W*(?:current|latest|this) session\W*(?:$|\d)/i.test(title);
  if (!isSession && !dated) return undefined;
  const date = dated ?? findDate(labelled(labelsIn(body.slice(0, 500)), "date") ?? "");
  const undated = title.replace(dated?.text ?? "", "");
  const digits = /(?:session|day|iteration)[\s:#]{0,3}(\d{1,6})/i.exec(undated)?.[1];
  const number = /^\W*(?:current|latest|this)\b/i.test(title) ? Infinity : Number(digits);
  const named = isSession ? undefined : topicOf(undated);
  const series = named?.isExact && named.topic !== "findings" ? named.topic : "";
  return { part, date, number: Number.isNaN(number) ? undefined : number, series };
}

/** Finds the sessions among some parts, and returns the parts with each session's own under it. */
export function findSessions(parts: Part[]): [parts: Part[], sessions: Map<Part, Session>] {
  const stamps = parts.flatMap((part) => stampOf(part) ?? []);
  const sessions = new Map<Part, Session>();
  for (const [series, group] of groupBy(stamps, (stamp) => stamp.series)) {
    const latest = latestOf(group);
    for (const { part, date } of group)
      sessions.set(part, { date, isLatest: part === latest?.part, isWhole: series === "" });
  }
  return [nestFlat(parts, (part) => !!sessions.get(part)?.isWhole), sessions];
}

/** By date, then by number. A tie goes the way that the file runs, which is down unless it shows otherwise. */
function latestOf(stamps: Stamp[]): Stamp | undefined {
  const order = settledOrder(stamps.flatMap(({ date }) => date ?? []));
  const dayOf = ({ date }: Stamp): number => Date.parse((date && daysMeant(date, order)[0]) ?? "");
  const timeOf = ({ date }: Stamp): number => Date.parse(`2000-01-01T${date?.time}Z`);
  const compare = (a: Stamp, b: Stamp): number =>
    dayOf(a) - dayOf(b) || timeOf(a) - timeOf(b) || (a.number ?? NaN) - (b.number ?? NaN) || 0;
  const rises = stamps.slice(1).map((stamp, at) => Math.sign(compare(stamp, stamps[at] as Stamp)));
  const oldestFirst = rises.reduce((sum, rise) => sum + rise, 0) < 0 ? stamps.toReversed() : stamps;
  return oldestFirst.reduce((latest, stamp) => (compare(stamp, latest) < 0 ? latest : stamp));
}

/** Some files give a session and its "Next steps" the same level. It shows between two sessions. */
function nestFlat(parts: Part[], isSession: (part: Part) => boolean): Part[] {
  const [first, last] = [parts.findIndex(isSession), parts.findLastIndex(isSession)];
  const isFlat = parts
    .slice(first + 1, Math.max(last, 0))
    .some((part) => !isSession(part) && topicOf(part.title)?.isExact);
  if (!isFlat) return parts;
  let session: Part | undefined;
  return parts.filter((part) => {
    if (isSession(part)) session = part;
    else session?.children.push(part);
    return !session || session === part;
  });
}
