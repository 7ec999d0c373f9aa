import { isOneOf, OPEN_STATES, type Fluent } from "../../entry/fields/conversation.js";
import type { Entry } from "../../entry/schema.js";
import { plural, truncate } from "../../support/text.js";
import { isOpen, type Note } from "../../threads/conversations/replay.js";
import type { ConversationItem, Standing } from "../../threads/conversations/standing.js";
import { savedAt, type Conversation } from "../../threads/conversations/state.js";
import type { Revision } from "./catalog.js";
import { gitLine } from "./checkpoint-text.js";
import { checkpointPath } from "./paths.js";
import { compose, type Prose } from "./prose.js";

const MAX_FINISHED = 10;

interface Links {
  latest: Revision;
  /** Newest first. */
  history: Revision[];
  hasHandoff: boolean;
}

export function conversationText(conversation: Conversation, links: Links, prose: Prose): string {
  const { id, latest, fluent, sides } = conversation;
  const notes = (list: Note[], label?: string): string[] =>
    list.flatMap(({ text }) => prose.bullets([text], label));
  const linkTo = ({ name }: Revision): string => `../${checkpointPath(name)}`;
  return compose({
    id: links.latest.id,
    frontMatter: [
      `conversation: ${id}`,
      `status: ${conversation.status}`,
      `mode: ${conversation.mode}`,
      `updated_at: ${conversation.updatedAt}`,
      `latest_checkpoint: ${linkTo(links.latest)}`,
      ...(fluent ? fluentKeys(fluent, prose) : []),
    ],
    title: `Conversation: ${prose.line(conversation.title) || id}`,
    sections: {
      Resume: resume(conversation, prose),
      ...(sides.length > 0 && {
        "Unreconciled sides": sides.flatMap((side) => sideLines(side, prose)),
      }),
      Intent: [prose.block(conversation.intent ?? ""), "", ...notes(conversation.context)],
      "Current state": currentState(conversation.items, prose),
      Decisions: notes(conversation.decisions),
      Changes: [...notes(conversation.changes), ...gitLine(latest, prose)],
      Evidence: conversation.evidence.flatMap((claim) => prose.evidence(claim)),
      "Open questions and risks": [
        ...notes(conversation.questions),
        ...notes(conversation.lessons, "Lesson: "),
      ],
      Artifacts: notes(conversation.artifacts),
      ...(fluent && { Fluent: fluentSection(fluent, prose) }),
      History: [
        ...links.history.map((revision) => {
          const title = truncate(prose.line(revision.version.title), 160);
          const words = `${title}${byTeammate(revision.entry, prose)}`;
          return `- [${revision.name}](${linkTo(revision)}) ${words}`.trim();
        }),
        ...(links.hasHandoff ? ["- [Legacy handoff](HANDOFF.md)"] : []),
      ],
    },
  });
}

function byTeammate(entry: Entry | undefined, prose: Prose): string {
  return entry?.sharedBy ? ` (from ${prose.line(entry.author.name) || "a teammate"})` : "";
}

function resume({ status, lead, leadText, latest, sides }: Conversation, prose: Prose): string[] {
  const isCut = !isOneOf(OPEN_STATES, status) && !lead.endsWith(`: ${leadText}`);
  return [
    lead,
    "",
    ...(isCut ? prose.bullets([leadText], "In full: ") : []),
    `- Last checkpoint: ${prose.line(latest.title)}${byTeammate(latest, prose)}`,
    ...prose.bullets([latest.status], "Status: "),
    ...prose.bullets(latest.findings, "Finding: "),
    ...(sides.length > 0
      ? [`- ${sides.length} writers advanced this from one base. The next save reconciles them.`]
      : []),
  ];
}

function sideLines({ lead, items, latest }: Standing, prose: Prose): string[] {
  return [
    `- ${prose.line(`By ${latest.author.name}`)}, ${savedAt(latest)}, checkpoint ${latest.id}`,
    `  - ${lead}`,
    ...items.filter(isOpen).map(({ state, label }) => `  - [${state}] ${label}`),
  ];
}

function currentState(items: ConversationItem[], prose: Prose): string[] {
  const finished = items.findIndex(({ state }) => state === "done" || state === "abandoned");
  const shown = finished < 0 ? items : items.slice(0, finished + MAX_FINISHED);
  const older = items.length - shown.length;
  return [
    ...shown.map((item) => `- [${item.state}] ${item.label}: ${detailOf(item, prose)}`),
    ...(older > 0 ? ["", `The checkpoints hold ${plural(older, "older finished item")}.`] : []),
  ];
}

function detailOf(item: ConversationItem, prose: Prose): string {
  const { subject, label, detail = "", entry, state } = item;
  const whole = prose.indented(subject);
  const ending = state === "deferred" ? "parked" : "closed";
  const parts = [
    whole !== label && whole,
    prose.indented(detail),
    item.swept && `still open when the conversation was ${ending}`,
  ].filter(Boolean);
  const origin = item.inferred ? "inferred" : "recorded";
  return parts.join(" — ") || `${origin} ${savedAt(entry)}${byTeammate(entry, prose)}`;
}

function identifiers(ids: string[] = [], prose: Prose): string[] {
  return ids.filter((id) => /\w/.test(id)).map((id) => prose.line(id));
}

function fluentKeys({ draftIds, workItemIds }: Fluent, prose: Prose): string[] {
  const lists = Object.entries({ draft_ids: draftIds, work_item_ids: workItemIds });
  return [
    "fluent:",
    ...lists.flatMap(([name, ids]) => {
      const lines = identifiers(ids, prose).map((id) => `    - ${id}`);
      return lines.length > 0 ? [`  ${name}:`, ...lines] : [];
    }),
  ];
}

function fluentSection({ draftIds, workItemIds, notes = "" }: Fluent, prose: Prose): string[] {
  const text = prose.block(notes);
  const unmentioned = (label: string, ids?: string[]): string[] =>
    identifiers(ids, prose).flatMap((id) => (text.includes(id) ? [] : `- ${label}: ${id}`));
  return [...unmentioned("Draft", draftIds), ...unmentioned("Work item", workItemIds), "", text];
}
