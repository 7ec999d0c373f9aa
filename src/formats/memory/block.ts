import type { RootContent } from "mdast";
import { plainWords } from "../../entry/retired.js";
import type { Entry } from "../../entry/schema.js";
import { code, heading, listOr, paragraph, table, type Line } from "../../markdown/nodes.js";
import { unique } from "../../support/lists.js";
import { oneLine, plural, truncate } from "../../support/text.js";
import { gathered, latestLine, nextStepsOf, prefixed, titleOf } from "../items.js";
import { referencesIn, type GitFacts } from "./facts.js";

/** All that a block says, redacted already. */
export interface BlockContent {
  day: string;
  headline: string;
  /** Newest first. */
  saves: Entry[];
  /** True when older saves were past the limit of one block. */
  isCut: boolean;
  /** What the heading calls this stretch of work. */
  label: string;
  /** Those that are open on the branch, from any checkpoint. The newest is last. */
  questions: string[];
  facts: GitFacts;
  fromGitHub: string[];
}

const NONE = "None recorded.";
const MAX_COMMIT_ROWS = 20;
export const MAX_EARLIER_QUESTIONS = 20;

export function blockNodes(content: BlockContent): RootContent[] {
  const { day, label, headline, saves, facts } = content;
  const lessons = gathered(saves, (save) => [
    ...save.lessons,
    ...prefixed("Context", save.context),
  ]);
  return [
    heading(2, `State Snapshot (${day}, ${truncate(oneLine(label), 80)} — ${headline})`),
    heading(3, "TLDR"),
    listOr(summary(content), headline),
    heading(3, "What changed this session"),
    table(["Layer", "State"], changeRows(content)),
    heading(3, "Branches at end of session"),
    ...branchTable(facts),
    heading(3, "Issues + PRs touched"),
    listOr(issues(content), NONE),
    heading(3, "Routing — where things live now"),
    listOr(
      gathered(saves, (save) => save.routing),
      NONE,
    ),
    heading(3, "Lessons / hazards preserved"),
    listOr(lessons, NONE),
    heading(3, "Open questions for next orchestrator"),
    listOr(questionLines(content), NONE),
    heading(3, "Token cost (this session)"),
    listOr(costs(saves), "not recorded"),
  ];
}

function summary({ saves, isCut }: BlockContent): string[] {
  return unique([
    ...(isCut ? ["Earlier saves are left out: `git checkpoint log` lists them."] : []),
    ...saves
      .toReversed()
      .flatMap((save) => [
        ...(titleOf(save) ? [save.title] : []),
        ...save.findings,
        ...prefixed("Decision", save.decisions),
      ]),
    ...latestLine("Phase", saves, (save) => save.phase),
    ...latestLine("Status", saves, (save) => save.status),
    ...nextStepsOf(saves, "Next"),
  ]);
}

/** The saves' own questions are all shown. Every block repeats the others, so they have a limit. */
function questionLines({ saves, questions }: BlockContent): string[] {
  const own = gathered(saves, (save) => save.questions);
  const asked = new Set(own.map(plainWords));
  const earlier = questions.filter((text) => !asked.has(plainWords(text)));
  const isCut = earlier.length > MAX_EARLIER_QUESTIONS;
  return [
    ...(isCut ? ["Older ones are left out: `git checkpoint decisions` lists them."] : []),
    ...earlier.slice(-MAX_EARLIER_QUESTIONS),
    ...own,
  ];
}

function changeRows({ saves, facts: { commits, uncommitted } }: BlockContent): Line[][] {
  const changed = saves.toReversed().flatMap((save) => save.changed ?? []);
  const rows: Line[][] = [
    ...new Map(changed.map(({ layer, state }) => [layer, state || "changed"])),
  ];
  const earlier = commits.length - MAX_COMMIT_ROWS;
  if (earlier > 0) rows.push([plural(earlier, "earlier commit"), "✅ committed"]);
  for (const { hash, subject } of commits.slice(0, MAX_COMMIT_ROWS).reverse()) {
    rows.push([["Commit", code(hash)], `✅ ${subject}`]);
  }
  if (uncommitted) rows.push(["Working tree", `⏳ ${uncommitted}`]);
  return rows.length > 0 ? rows : [["—", NONE]];
}

function branchTable({ branches, branchesOmitted }: GitFacts): RootContent[] {
  if (branches.length === 0) return [paragraph("No branches.")];
  const rows = branches.map(({ name, hash, status }) => [code(name), code(hash), status]);
  const rest = paragraph(`And ${plural(branchesOmitted, "older branch", "older branches")}.`);
  return [table(["Branch", "Head SHA", "Status"], rows), ...(branchesOmitted ? [rest] : [])];
}

/** Each is listed once: as the user gave it, else as GitHub has it, else from a commit. */
function issues({ saves, facts, fromGitHub }: BlockContent): string[] {
  const given = gathered(saves, (save) => save.issues);
  const listed = new Set(given.flatMap(referencesIn));
  const isNew = (line: string): boolean => {
    const [ref = line] = referencesIn(line);
    if (listed.has(ref)) return false;
    listed.add(ref);
    return true;
  };
  const mentioned = facts.mentions.map(({ ref, subject }) => `${ref}, in the commit "${subject}"`);
  return [...given, ...[...fromGitHub, ...mentioned].filter(isNew)];
}

const TOKEN_NAMES = [
  ["total", "in total"],
  ["input", "input"],
  ["output", "output"],
  ["cacheRead", "read from cache"],
  ["cacheWrite", "written to cache"],
] as const;

/** Counts run from the start of a session, so only the last of each session is shown. */
function costs(saves: readonly Entry[]): string[] {
  const bySession = new Map<string, string>();
  for (const { tokens = {}, cost, agent, sessionId } of saves.toReversed()) {
    const session = agent?.sessionId ?? sessionId;
    const counts = TOKEN_NAMES.flatMap(([name, label]) =>
      tokens[name] === undefined
        ? []
        : `${String(tokens[name]).replace(/\B(?=(\d{3})+$)/g, ",")} ${label}`,
    );
    const model = agent?.model ? ` (${agent.model})` : "";
    if (counts.length > 0)
      bySession.set(`tokens ${session}`, `Tokens${model}: ${counts.join("; ")}`);
    if (cost) bySession.set(`cost ${session}`, `Cost: ${cost}`);
  }
  return [...bySession.values()];
}
