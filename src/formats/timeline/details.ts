import { describeWorkingTree, shortHash } from "../../entry/describe.js";
import type { Entry } from "../../entry/schema.js";
import type { Checkpoint } from "./data.js";
import type { Shown } from "./shown.js";

const MAX_LIST_LENGTH = 50;

/** What the panel shows of an entry, beside its title and items. No other field is copied. */
export function detailsOf(
  entry: Entry,
  shown: Shown,
): Pick<Checkpoint, "facts" | "lists" | "isCut"> {
  const { git, agent, savepoint, conversations = [], changed = [] } = entry;
  const joined = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join(": ");
  const facts: [string, string | null | undefined][] = [
    ["Status", entry.status],
    ["Phase", entry.phase],
    ["Session", entry.session],
    ["Agent", agent?.model ? `${agent.name ?? "unnamed"} (${agent.model})` : agent?.name],
    ["Commit", git?.head && `${shortHash(git.head)} ${git.subject ?? ""}`],
    ["Uncommitted", git?.changes.length ? describeWorkingTree(git) : undefined],
  ];
  const lists: [string, (string | undefined)[]][] = [
    ["Note", [savepoint?.context, savepoint?.body]],
    ["Findings", entry.findings],
    ["Changed", changed.map(({ layer, state }) => joined(layer, state))],
    ["Finished", entry.finished ?? []],
    [
      entry.nextInferred ? "Next (inferred)" : "Next",
      [...entry.next, ...conversations.flatMap(({ next = [] }) => next)],
    ],
    [
      "Conversations",
      conversations.map(({ id, title, status, lead }) => joined(title ?? id, status, lead)),
    ],
    ["Issues", entry.issues ?? []],
  ];
  const filled = lists
    .map(([heading, texts]) => [heading, texts.flatMap((text) => text?.trim() || [])] as const)
    .filter(([, texts]) => texts.length > 0);
  return {
    facts: facts.flatMap(([label, value]) => (value ? [[label, shown.text(value)]] : [])),
    lists: filled.map(([heading, texts]) => [
      heading,
      texts.slice(0, MAX_LIST_LENGTH).map((text) => shown.text(text)),
    ]),
    isCut: filled.some(([, texts]) => texts.length > MAX_LIST_LENGTH) || undefined,
  };
}
