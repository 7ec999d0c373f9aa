import { shortHash } from "../../entry/describe.js";
import { handleOf } from "../../entry/retired.js";
import type { Entry } from "../../entry/schema.js";
import { isRetirable, type ItemKind } from "../in-force.js";
import type { Facts } from "./facts.js";
import type { Part, Rank } from "./layout.js";
import { ageOf, command, label, said } from "./words.js";

// Past this many, the items of a list rank behind every other section.
const MOST_PROMINENT = 8;

const SECTIONS: [kind: ItemKind, heading: string, noun: string][] = [
  ["question", "Open questions", "open question"],
  ["decision", "Decisions in force", "decision"],
  ["lesson", "Lessons", "lesson"],
  ["context", "Context", "context note"],
];

function section(heading: string, noun: string, rank: Rank, texts: string[]): Part[] {
  const later = rank === "question" ? "olderQuestion" : "older";
  return texts.map((text, at) => ({
    heading,
    text: `- ${text}`,
    rank: at < MOST_PROMINENT ? rank : later,
    noun,
  }));
}

/** The questions, decisions, lessons and context still in force, newest first. */
export function itemParts({ log, items }: Facts): Part[] {
  return SECTIONS.flatMap(([kind, heading, noun]) => {
    const texts = items
      .filter((item) => item.kind === kind)
      .map(({ text, entry }) => {
        const handle = isRetirable(kind) ? `[${handleOf(kind, text)}] ` : "";
        return handle + said(log, entry, text);
      });
    return section(heading, noun, kind, texts);
  });
}

/** Findings and evidence, each flagged when HEAD has moved since it was recorded. */
export function evidenceParts({ log, anchor, checkpoint, conversation, drift }: Facts): Part[] {
  const staleness = ({ git }: Entry): string => {
    const isStale = git?.head && drift.now && !drift.now.head?.startsWith(git.head);
    return isStale ? ` (possibly stale: recorded at ${shortHash(git.head ?? "")})` : "";
  };
  const findings = (anchor.id === checkpoint.id ? [anchor] : [checkpoint, anchor]).flatMap(
    (entry) => entry.findings.map((text) => said(log, entry, text) + staleness(entry)),
  );
  const evidence = (conversation?.evidence ?? []).toReversed().map((each) => {
    const { claim, result, basis, source, limits, entry } = each;
    const text = `${claim}: ${result} (${basis}, ${source}${limits ? `; limits: ${limits}` : ""})`;
    return said(log, entry, text) + staleness(entry);
  });
  const artifacts = (conversation?.artifacts ?? [])
    .toReversed()
    .map(({ text, entry }) => said(log, entry, text));
  return [
    ...section("Findings", "finding", "evidence", findings),
    ...section("Evidence", "evidence record", "evidence", evidence),
    ...section("Artifacts", "artifact", "evidence", artifacts),
  ];
}

export function teammateParts({ log, teammates, conversation }: Facts): Part[] {
  const inThread = new Set(conversation?.entries.map(({ id }) => id));
  const texts = teammates
    .filter(({ id }) => !inThread.has(id))
    .map((entry) => {
      const next = entry.next[0] ? `; next: ${label(entry.next[0], 200)}` : "";
      const note = said(log, entry, `${label(entry.title, 200)}${next}`);
      return `${note} (${ageOf(entry)}; ${command(`resume ${entry.id}`)})`;
    });
  return section("From the team, on this branch", "teammate's note", "teammate", texts);
}

/** The checkpoint before this one, else the last commit that it saw. */
export function milestoneParts({ log, milestone, checkpoint }: Facts): Part[] {
  const { head, subject } = checkpoint.git ?? {};
  const text = milestone
    ? `${said(log, milestone, label(milestone.title, 200))} (${ageOf(milestone)})`
    : head && subject && said(log, checkpoint, `Commit ${shortHash(head)}: ${label(subject, 200)}`);
  return section("Last milestone", "the last milestone", "milestone", text ? [text] : []);
}
