import { sha256 } from "../support/hash.js";
import { fold } from "../support/text.js";
import type { Retirement } from "./fields/resume.js";
import { createdTime } from "./record.js";
import type { Entry } from "./schema.js";

export type RetirableKind = Retirement["kind"];

/** The same for two spellings of an item that differ only in case, accents or spacing. */
export function digestOf(text: string): string {
  return sha256(fold(text).trim().replace(/\s+/g, " ")).slice(0, 12);
}

/** The short name that a brief shows and that `--resolve` and `--supersede` take: `q-3fa9c`. */
export function handleOf(kind: RetirableKind, text: string): string {
  return `${kind.charAt(0)}-${digestOf(text).slice(0, 5)}`;
}

/** An entry's questions or decisions, then its threads': the order that an `index` counts in. */
export function statedIn(entry: Entry, kind: RetirableKind): string[] {
  const list = kind === "question" ? "questions" : "decisions";
  return [...entry[list], ...(entry.conversations ?? []).flatMap((update) => update[list] ?? [])];
}

/** Tells what is retired, as it is shown entries from the newest to the oldest. */
export class RetiredItems {
  private readonly digests = new Set<string>();
  private readonly byTarget = new Map<string, { retirement: Retirement; at: number }[]>();

  /** Call this after judging the entry's own items: it may state again what it retires. */
  add(entry: Entry): void {
    for (const retirement of entry.retires ?? []) {
      if (retirement.digest) this.digests.add(`${retirement.kind} ${retirement.digest}`);
      const others = this.byTarget.get(retirement.entry) ?? [];
      others.push({ retirement, at: createdTime(entry) });
      this.byTarget.set(retirement.entry, others);
    }
  }

  /** Whether a later entry retired these words, which `entry` states. */
  has(kind: RetirableKind, text: string, entry: Entry): boolean {
    this.learnWordsFrom(entry);
    return this.digests.size > 0 && this.digests.has(`${kind} ${digestOf(text)}`);
  }

  /** A pulled retirement has no digest, and a redacted copy has other words, so places count too. */
  private learnWordsFrom(entry: Entry): void {
    const amended = entry.amendedAt ? createdTime({ createdAt: entry.amendedAt }) : -Infinity;
    for (const { retirement, at } of this.byTarget.get(entry.id) ?? []) {
      const text = statedIn(entry, retirement.kind)[retirement.index];
      // An amendment since then may have put another item in that place.
      const isSameItem = retirement.digest ? amended < at : amended <= at;
      if (text !== undefined && isSameItem)
        this.digests.add(`${retirement.kind} ${digestOf(text)}`);
    }
    this.byTarget.delete(entry.id);
  }
}

/** Copies of entries, given newest first, without the questions and decisions retired among them. */
export function withoutRetired(newestFirst: readonly Entry[]): Entry[] {
  const retired = new RetiredItems();
  return newestFirst.map((entry) => {
    const questions = entry.questions.filter((text) => !retired.has("question", text, entry));
    const decisions = entry.decisions.filter((text) => !retired.has("decision", text, entry));
    retired.add(entry);
    return { ...entry, questions, decisions };
  });
}
