import { isImportedNote } from "../../entry/fields/imported.js";
import type { Entry } from "../../entry/schema.js";
import { findEntry } from "../../log/find.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import type { Clock } from "../../threads/clock.js";
import { conversationIdsOf } from "../../threads/conversations/steps.js";
import { formerNames } from "../../worktree/branch-moves.js";
import { newestNote } from "./imported.js";

export interface Choice {
  checkpoint: Entry;
  /** Why this one, as words that follow its id. */
  reason: string;
  /** `elsewhere` is another branch's, whose title and next steps are not this one's. */
  by: "conversation" | "id" | "agent" | "place" | "recency" | "elsewhere";
  /** The conversation that was named. */
  conversationId?: string;
}

export interface ChoiceOptions {
  name?: string;
  agentSessionId?: string;
  /** The current branch. Null on a detached HEAD, and outside a repository. */
  branch: string | null;
}

type Rule = [
  when: boolean,
  find: () => Promise<Entry | undefined> | Entry | undefined,
  by: Choice["by"],
  reason: string,
];

/** The checkpoint to resume from. Undefined when there is none at all. */
export async function chooseCheckpoint(
  log: Log,
  clock: Clock,
  options: ChoiceOptions,
): Promise<Choice | undefined> {
  const { name, agentSessionId } = options;
  if (name !== undefined) {
    const found = await findEntry(log, name);
    if (!conversationIdsOf(found).includes(name))
      return { checkpoint: found, by: "id", reason: "the one that you named" };
    const checkpoint = (await clock.latest({ keys: [key.conversation(name)] })) ?? found;
    const reason = "the latest of the conversation that you named";
    return { checkpoint, by: "conversation", reason, conversationId: name };
  }

  const branch = await nameWithNotes(log, options.branch);
  const { workTree, standalone } = log.repo.layout;
  const onBranch = [key.branch(branch)];
  const here = [key.local, ...onBranch, ...(workTree ? [key.worktree(workTree)] : [])];
  const forHere = `the latest for this ${standalone ? "folder" : "worktree and branch"}`;
  const atAll = "the latest of all, as this branch has no notes";
  const meaningful = [...onBranch, key.meaningful];
  const ofAgent = [key.local, key.agentSession(agentSessionId), ...meaningful];
  const fromOtherClone = "your latest for this branch, from another clone";
  const forBranch = "the latest for this branch";
  const [latest, inOtherClone] = await Promise.all([
    branch ? log.first({ keys: [key.local, ...meaningful] }) : undefined,
    branch ? clock.latestFromOtherClone(meaningful) : undefined,
  ]);
  const otherCloneIsLater =
    !!inOtherClone && (!latest || (await clock.follows(inOtherClone, latest)));
  const latestWith = (keys: string[]): Promise<Entry | undefined> =>
    keys.includes(key.local) ? log.first({ keys }) : clock.latest({ keys });
  const rules: Rule[] = [
    [!!agentSessionId, () => latestWith(ofAgent), "agent", "the latest of this agent session"],
    [otherCloneIsLater, () => inOtherClone, "place", fromOtherClone],
    // An entry whose git state was given may name no worktree, and then it is every worktree's.
    [!latest?.git?.worktree, () => latest, "place", forBranch],
    [true, () => latestWith([...here, key.meaningful]), "place", forHere],
    [true, () => latest, "place", forBranch],
    [!!branch, () => latestWith(meaningful), "place", forBranch],
    [true, () => latestWith([...here, key.explicit]), "place", forHere],
    [true, () => latestWith([key.local, key.meaningful]), "recency", atAll],
    [
      log.ownKey !== "",
      () => latestWith([key.sharedBy(log.ownKey), key.meaningful]),
      "recency",
      atAll,
    ],
    [true, () => latestWith([key.meaningful]), "recency", atAll],
    [true, () => latestWith(here), "place", forHere],
    [true, () => latestWith([]), "recency", "the latest of all, as this branch has none"],
  ];
  for (const [when, find, by, reason] of rules) {
    const checkpoint = when && (await find());
    if (!checkpoint) continue;
    const note =
      isImportedNote(checkpoint) && !checkpoint.sharedBy && (await newestNote(log, branch));
    if (note) return { checkpoint: note, by: "place", reason: "the newest of the imported notes" };
    const isElsewhere =
      by === "recency" && branch !== null && (checkpoint.git?.branch ?? branch) !== branch;
    return { checkpoint, by: isElsewhere ? "elsewhere" : by, reason };
  }
  return undefined;
}

/** Until something is saved under its new name, a renamed branch's notes are under an old one. */
async function nameWithNotes(log: Log, branch: string | null): Promise<string | null> {
  const hasNotes = (name: string): boolean =>
    !log.records.rows({ keys: [key.branch(name), key.meaningful] }).next().done;
  if (branch === null || hasNotes(branch)) return branch;
  return (await formerNames(log.repo, branch)).find(hasNotes) ?? branch;
}
