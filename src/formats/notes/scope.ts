import { labelled, labelsIn } from "./labels.js";
import type { Part } from "./outline.js";
import { looksBack, progressOf } from "./progress.js";
import type { Session } from "./sessions.js";
import { isWork, topicOf, type Topic } from "./topics.js";

/** What holds for the items of a part. The parts under it start from the same. */
export interface Scope {
  topic?: Topic;
  /** False when the topic is only a guess, as from the file's name. Then prose fills nothing. */
  isFirm: boolean;
  /** True in a session that a later one has replaced. */
  isPast: boolean;
  inSession: boolean;
  /** The headings that it stands under. */
  headings: string[];
}

/** What can follow finished work under one heading. Its "Tasks" and its "Goal" are finished too. */
const AFTER_DONE: readonly Topic[] = [
  "next",
  "remaining",
  "decisions",
  "questions",
  "lessons",
  "faults",
  "status",
  "text",
  "void",
];
/** In a list of work, these only name a kind of work. */
const KINDS_OF_WORK: readonly Topic[] = ["faults", "issues", "routing"];

/** The scope of a part, given the one above it and the topic that the part names. */
export function scopeOf(above: Scope, own: Topic | undefined, session: Session | undefined): Scope {
  const isPast = above.isPast || own === "past" || session?.isLatest === false;
  if (own === "past") return { ...above, isPast, topic: undefined, isFirm: false };
  if (own) return { ...above, isPast, topic: own, isFirm: true };
  if (!session?.isWhole) return { ...above, isPast };
  // A session's loose bullets tell what happened in it, unless it is in a log of something else.
  const isLog = ["decisions", "lessons", "done"].includes(above.topic ?? "");
  return { ...above, isPast, inSession: true, ...(!isLog && { topic: "findings", isFirm: false }) };
}

/** The topic that a part's heading gives it, if that overrides the one above. */
export function ownTopic(
  { title, body }: Part,
  { topic: above, isFirm }: Scope,
): Topic | undefined {
  const named = topicOf(title);
  // Steps and decisions are headed by their subject, which may well be "Error context".
  const needsExact = isFirm || isWork(above) || above === "decisions";
  const topic = named && (named.isExact || !needsExact) ? named.topic : undefined;
  // In "✅ Next steps" the mark is decoration.
  const marked = named?.isExact ? title.replace(/^\P{L}+/u, "") : title;
  const status = topic ? undefined : labelled(labelsIn(body.slice(0, 1000)), "status");
  const progress = progressOf(marked) ?? progressOf(status ?? "");
  if (progress === "dropped") return "void";
  const about = topic ?? above;
  const canFinish = !topic || isWork(topic) || topic === "questions" || topic === "faults";
  if (progress === "done" && canFinish && about !== "decisions" && about !== "lessons")
    return "done";
  if (!topic) return isWork(above) && !progress && looksBack(title) ? "done" : undefined;
  if (above === "done" && isFirm) return AFTER_DONE.includes(topic) ? topic : undefined;
  if (isWork(above) && (KINDS_OF_WORK.includes(topic) || (topic === "later" && isFirm)))
    return undefined;
  return topic;
}
