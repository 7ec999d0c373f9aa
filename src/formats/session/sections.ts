import type { RootContent } from "mdast";
import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { code, heading, list, listOr, paragraph, type Line } from "../../markdown/nodes.js";
import { groupBy } from "../../support/lists.js";
import { fold, oneLine, plural } from "../../support/text.js";
import { localDate, localMinute, localTime } from "../../support/time.js";
import { gathered, latestLine, nextStepsOf, prefixed, titleOf } from "../items.js";
import type { TouchedFile } from "./files.js";
import type { SessionState } from "./state.js";

const NONE = "None currently";
const MAX_FILES = 100;
const MAX_ITEMS = 100;

/** The sections of SESSION_MEMORY.md. */
export function sessionSections(state: SessionState, maxDecisions: number): RootContent[] {
  const { entries, files } = state;
  const created = files.filter((file) => file.created);
  return [
    heading(2, "Current Work"),
    currentWork(entries),
    heading(2, "Key Decisions This Session"),
    ...decisions(entries, maxDecisions),
    heading(2, "Important Context"),
    ...latestItems(importantContext(entries)),
    heading(2, "Workflow Patterns This Session"),
    listOr(patternCounts(state), NONE),
    heading(2, "Git State"),
    list(state.git),
    heading(2, "Files Created This Session"),
    ...fileList(created, 1),
    heading(2, "Files Modified This Session"),
    ...fileList(files.filter((file) => !file.created)),
    heading(2, "Open Questions"),
    ...latestItems(gathered(entries, (entry) => entry.questions)),
    heading(2, "Next Session Start Here"),
    list(startHere(state)),
  ];
}

/** The sections of QUICK_START_NEXT_SESSION.md: only what it takes to begin. */
export function quickStartSections(state: SessionState, maxDecisions: number): RootContent[] {
  const { entries } = state;
  return [
    heading(2, "Current Work"),
    currentWork(entries),
    heading(2, "Next Session Start Here"),
    list(startHere(state)),
    heading(2, "Open Questions"),
    ...latestItems(gathered(entries, (entry) => entry.questions)),
    heading(2, "Key Decisions"),
    ...decisions(entries, maxDecisions),
    heading(2, "Important Context"),
    ...latestItems(importantContext(entries)),
    heading(2, "Git State"),
    list(state.git),
  ];
}

function latestItems(oldestFirst: readonly string[]): RootContent[] {
  const shown = listOr(oldestFirst.slice(-MAX_ITEMS), NONE);
  const hidden = oldestFirst.length - MAX_ITEMS;
  if (hidden <= 0) return [shown];
  return [notShown(hidden, "earlier item", "git checkpoint log --json"), shown];
}

function notShown(count: number, noun: string, command: string): RootContent {
  return paragraph(`${plural(count, noun)} not shown; see all with \`${command}\`.`);
}

function currentWork(entries: readonly Entry[]): RootContent {
  const lines = [
    ...latestLine("Saved by", entries, (entry) => entry.sharedBy && entry.author.name),
    ...latestLine("Working on", entries, (entry) => entry.session),
    ...latestLine("Last milestone", entries, titleOf),
    ...latestLine("Phase", entries, (entry) => entry.phase),
    ...latestLine("Status", entries, (entry) => entry.status),
    ...nextStepsOf(entries, "Next").slice(0, 1),
  ];
  return listOr(lines, "Nothing recorded yet");
}

function decisions(entries: readonly Entry[], max: number): RootContent[] {
  const firstMade = new Map<string, Date>();
  for (const entry of entries.toReversed()) {
    for (const text of entry.decisions) {
      if (!firstMade.has(text)) firstMade.set(text, new Date(createdTime(entry)));
    }
  }
  const lastDay = entries[0] && localDate(new Date(createdTime(entries[0])));
  const lines = [...firstMade].map(([text, made]) => {
    const day = localDate(made) === lastDay ? "" : ` (${localDate(made)})`;
    return `[${localTime(made)}] ${text.trim()}${day}`;
  });
  const hidden = Math.max(0, lines.length - max);
  if (hidden === 0) return [listOr(lines, NONE, 1)];
  const command = `git checkpoint render session --stdout --decisions ${lines.length}`;
  const rest = notShown(hidden, "earlier decision", command);
  return max > 0 ? [rest, list(lines.slice(hidden), hidden + 1)] : [rest];
}

function importantContext(entries: readonly Entry[]): string[] {
  return gathered(entries, ({ context, lessons }) => [...context, ...prefixed("Lesson", lessons)]);
}

function patternCounts({ entries, commits }: SessionState): string[] {
  const uses = entries.toReversed().flatMap(({ patterns = [] }) => patterns.map(oneLine));
  const counted = groupBy([...Array<string>(commits).fill("Commit"), ...uses], fold);
  return [...counted.values()].map((same) => `${same[0]}: ${same.length}x`);
}

function fileList(files: readonly TouchedFile[], start?: number): RootContent[] {
  const lines = files
    .slice(0, MAX_FILES)
    .map(({ path, committed, note }): Line => [
      committed ? "(Committed)" : "(Pending)",
      code(path),
      note ? `- ${note}` : "",
    ]);
  const rest = files.length > MAX_FILES ? [paragraph(`And ${files.length - MAX_FILES} more.`)] : [];
  return [listOr(lines, NONE, start), ...rest];
}

function startHere({ entries, files }: SessionState): string[] {
  const steps = nextStepsOf(entries);
  const pending = files.filter(({ committed }) => !committed).length;
  const last = entries.find(titleOf);
  return [
    ...(steps.length > 0 ? steps : ["No next step was recorded"]),
    ...(last ? [`Left off at: ${last.title} (${localMinute(new Date(createdTime(last)))})`] : []),
    ...(pending > 0 ? [`Check first: ${plural(pending, "uncommitted file")}`] : []),
    "Run `git checkpoint resume` to see what has changed since",
  ];
}
