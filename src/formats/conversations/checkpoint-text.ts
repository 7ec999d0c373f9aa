import { describeChange, describeGit } from "../../entry/describe.js";
import type { ConversationUpdate } from "../../entry/fields/conversation.js";
import type { Entry } from "../../entry/schema.js";
import { unique } from "../../support/lists.js";
import { LEAD_OPENINGS } from "../../threads/conversations/grammar.js";
import { expandUpdate } from "../../threads/conversations/replay.js";
import { savedAt } from "../../threads/conversations/state.js";
import { agentWord, type Revision } from "./catalog.js";
import { compose, type Prose } from "./prose.js";

const MAX_FILES = 20;

const STATUS_LABELS = { ...LEAD_OPENINGS, ready: "Next" };

/** A checkpoint file. It shows only its own entry, so no later save can change it. */
export function checkpointText(
  { id, name, version: entry }: Revision,
  project: string,
  prose: Prose,
): string {
  const given = entry.conversations ?? [];
  // What the entry says for all of its conversations is written once, and not under each.
  const withoutLists = { ...entry, decisions: [], questions: [] };
  const updates = given.map((update) => expandUpdate({ entry: withoutLists, update }));
  const perUpdate = (linesOf: (update: ConversationUpdate) => string[]): string[] =>
    updates.flatMap((update) => {
      const lines = linesOf(update);
      return updates.length > 1 && lines.length > 0
        ? ["", `### ${update.id}`, "", ...lines]
        : lines;
    });
  const resume = ({ status, lead, next }: ConversationUpdate): string[] => {
    const lines = [
      ...prose.bullets([lead], `${STATUS_LABELS[status ?? "ready"]}: `),
      ...prose.bullets(next, "Next: "),
    ];
    if (lines.length > 0) return lines;
    return [status ? `The status is now ${status}.` : "This checkpoint names no new next step."];
  };
  const progress = ({ done, abandon, items = [] }: ConversationUpdate): string[] => [
    ...prose.bullets(done, "Finished: "),
    ...prose.bullets(abandon, "Abandoned: "),
    ...items.flatMap(({ subject, state, detail }) =>
      prose.bullets([detail ? `${subject}: ${detail}` : subject], state ? `[${state}] ` : ""),
    ),
  ];
  return compose({
    id,
    frontMatter: [
      `created_at: ${savedAt(entry)}`,
      `agent: ${agentWord(name)}`,
      `project_root: ${project}`,
      `reason: ${entry.reason ?? "manual"}`,
      `coverage: ${entry.coverage ?? "partial"}`,
      "conversations:",
      ...unique(given.map((update) => `  - ${update.id}`)),
    ],
    title: `Session checkpoint: ${prose.line(entry.title)}`.trim(),
    sections: {
      Resume: perUpdate(resume),
      "User direction": [
        ...prose.bullets(entry.context),
        ...perUpdate(({ intent }) => prose.bullets([intent])),
      ],
      "What happened": [
        ...prose.bullets([entry.title, ...entry.findings]),
        ...prose.bullets([entry.status], "Status: "),
        ...prose.bullets(entry.lessons, "Lesson: "),
        ...perUpdate(progress),
      ],
      Decisions: [
        ...prose.bullets(entry.decisions),
        ...perUpdate(({ decisions }) => prose.bullets(decisions)),
      ],
      "Changes and side effects": perUpdate(({ changes, artifacts }) => [
        ...prose.bullets(changes),
        ...prose.bullets(artifacts, "Artifact: "),
      ]),
      Verification: updates.flatMap(({ evidence = [] }) =>
        evidence.flatMap((claim) => prose.evidence({ ...claim, entry })),
      ),
      "Open loops": [
        ...prose.bullets(entry.questions),
        ...perUpdate(({ questions }) => prose.bullets(questions)),
      ],
      "State snapshot": stateSnapshot(entry, project, prose),
      "Coverage gaps": coverageGaps(entry),
    },
  });
}

export function gitLine({ git, createdAt }: Entry, prose: Prose): string[] {
  return git ? [`- Git as of ${savedAt({ createdAt })}: ${prose.line(describeGit(git))}`] : [];
}

function stateSnapshot(entry: Entry, project: string, prose: Prose): string[] {
  const { changes = [], changesOmitted = 0, worktree } = entry.git ?? {};
  const unlisted = Math.max(changes.length - MAX_FILES, 0) + changesOmitted;
  return [
    `- Checkpoint ${entry.id}${entry.amendedAt ? ", amended," : ""} by ${prose.line(entry.author.name) || "an unnamed author"}`,
    ...prose.bullets([worktree === project ? undefined : worktree], "Worktree: "),
    ...gitLine(entry, prose),
    ...changes.slice(0, MAX_FILES).map((change) => `  - ${prose.line(describeChange(change))}`),
    ...(unlisted > 0 ? [`  - and ${unlisted} more`] : []),
  ];
}

function coverageGaps({ coverage }: Entry): string[] {
  if (coverage === "full-visible-context") return [];
  return coverage === "partial"
    ? ["Part of the session was no longer visible when this was saved."]
    : ["The save did not say how much of the session it covers."];
}
