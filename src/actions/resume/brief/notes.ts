import { shortHash } from "../../../entry/describe.js";
import { IN_FORCE_LISTS, ITEMS, type ItemKind } from "../../../entry/items.js";
import { handleOf, statedIn } from "../../../entry/retired.js";
import type { Entry } from "../../../entry/schema.js";
import { oneLine } from "../../../support/text.js";
import type { Facts } from "./facts.js";
import type { Part, Rank } from "./layout.js";
import { ageOf, command, label, markOf, nameOf, attributed, shellWord } from "./words.js";

// Past this many, the items of a list rank behind every other section.
const MAX_PROMINENT = 8;

const MAX_PULLED_LENGTH = 600;

/** Where a brief's words differ from the list's own. */
const HEADINGS: Partial<Record<ItemKind, string>> = { decision: "Decisions in force" };
const NOUNS: Partial<Record<ItemKind, string>> = {
  question: "open question",
  context: "context note",
};

function section(heading: string, noun: string, rank: Rank, texts: string[]): Part[] {
  return texts.map((text, at) => ({
    heading,
    text: `- ${text}`,
    rank: at < MAX_PROMINENT ? rank : "older",
    noun,
  }));
}

/** The items in force, in a section for each kind, the most relevant first. */
export function itemParts({ log, items, unread, branch, drift }: Facts): Part[] {
  const word = drift.notCheckedOut && branch && shellWord(branch);
  const listedBy = command(word ? `decisions --branch ${word}` : "decisions");
  const ordered = items.map((item, order) => ({ ...item, order }));
  const parts = IN_FORCE_LISTS.flatMap(({ singular: kind, heading }) =>
    ordered
      .filter((item) => item.kind === kind)
      .map(({ text, entry, order }, at): Part => {
        const handle =
          kind === "question" || kind === "decision" ? `[${handleOf(kind, text)}] ` : "";
        const words = log.isOwn(entry) ? oneLine(text) : label(text, MAX_PULLED_LENGTH);
        const later = kind === "question" && at < 2 * MAX_PROMINENT ? "olderQuestion" : "older";
        const rank =
          entry.pinned && order < 2 * MAX_PROMINENT ? "pinned" : at < MAX_PROMINENT ? kind : later;
        return {
          heading: HEADINGS[kind] ?? heading,
          text: `- ${handle}${words}${entry.pinned ? " (pinned)" : ""}`,
          mark: markOf(log, entry),
          rank,
          noun: NOUNS[kind] ?? kind,
          order,
          listedBy,
        };
      }),
  );
  const text = `About ${unread} more from older checkpoints were not looked at. ${listedBy} lists all that is in force.`;
  return unread > 0
    ? [...parts, { heading: "Older items", text, rank: "status", noun: "the count of older items" }]
    : parts;
}

/** What teammates have taken out of force since the user last saved. */
export function retirementParts({ retiredByOthers }: Facts): Part[] {
  const texts = retiredByOthers.map(({ kind, text, retiredBy: by }) => {
    const [instead, ...others] = kind === "question" ? [] : statedIn(by, kind);
    const replacement = instead && others.length === 0 ? ` with: ${label(instead, 200)}` : "";
    return `${nameOf(by)} ${ITEMS[kind].retiredAs} "${label(text, 200)}"${replacement} (${ageOf(by)}, ${by.id})`;
  });
  return section("Retired by teammates", "retirement", "retired", texts);
}

/** Findings and evidence, each flagged when other code has been committed since it was recorded. */
export function evidenceParts(facts: Facts): Part[] {
  const { log, described, checkpoint, conversation, drift, current } = facts;
  const staleness = ({ id, git }: Entry): string => {
    const isStale =
      git?.head && drift.now && !drift.now.head?.startsWith(git.head) && !current.has(id);
    return isStale ? ` (possibly stale: recorded at ${shortHash(git.head ?? "")})` : "";
  };
  const entries = described.id === checkpoint.id ? [described] : [checkpoint, described];
  const findings = entries.flatMap((entry) => {
    const texts = entry.findings.map((text) => oneLine(text) + staleness(entry));
    const mark = markOf(log, entry);
    return section("Findings", "finding", "evidence", texts).map((part) => ({ ...part, mark }));
  });
  const evidence = (conversation?.evidence ?? []).toReversed().map((each) => {
    const { claim, result, basis, source, limits, entry } = each;
    const text = `${claim}: ${result} (${basis}, ${source}${limits ? `; limits: ${limits}` : ""})`;
    return attributed(log, entry, text) + staleness(entry);
  });
  const artifacts = (conversation?.artifacts ?? [])
    .toReversed()
    .map(({ text, entry }) => attributed(log, entry, text));
  return [
    ...findings,
    ...section("Evidence", "evidence record", "evidence", evidence),
    ...section("Artifacts", "artifact", "evidence", artifacts),
  ];
}

export function teammateParts({ log, teammates, conversation }: Facts): Part[] {
  const inConversation = new Set(conversation?.entries.map(({ id }) => id));
  const texts = teammates
    .filter(({ id }) => !inConversation.has(id))
    .map((entry) => {
      const next = entry.next[0] ? `; next: ${label(entry.next[0], 200)}` : "";
      const note = attributed(log, entry, `${label(entry.title, 200)}${next}`);
      return `${note} (${ageOf(entry)}; ${command(`resume ${entry.id}`)})`;
    });
  return section("From the team, on this branch", "teammate's note", "teammate", texts);
}

/** The checkpoint before this one, else the last commit that it saw. */
export function milestoneParts({ log, milestone, checkpoint }: Facts): Part[] {
  const { head, subject } = checkpoint.git ?? {};
  const text = milestone
    ? `${attributed(log, milestone, label(milestone.title, 200))} (${ageOf(milestone)})`
    : head &&
      subject &&
      attributed(log, checkpoint, `Commit ${shortHash(head)}: ${label(subject, 200)}`);
  return section("Last milestone", "the last milestone", "milestone", text ? [text] : []);
}
