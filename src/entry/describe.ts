import { oneLine, plural, truncate } from "../support/text.js";
import type { Change, ChangeCounts, Comparison, GitState } from "./fields/git.js";
import { LISTS } from "./items.js";
import type { Entry } from "./schema.js";

export const shortHash = (oid: string): string => oid.slice(0, 7);

export function countChanges(changes: readonly Change[]): ChangeCounts {
  const counts = { modified: 0, staged: 0, untracked: 0, conflicted: 0 };
  for (const { status, files = 1 } of changes) {
    if (status === "??") counts.untracked += files;
    else if (/U|AA|DD/.test(status)) counts.conflicted++;
    else {
      if (status[0] !== " ") counts.staged++;
      if ((status[1] ?? " ") !== " ") counts.modified++;
    }
  }
  return counts;
}

/** `4 modified, 1 untracked`, `clean`, or why neither is known. */
export function describeWorkingTree(git: GitState): string {
  if (git.unavailable?.changes !== undefined) return "changes unavailable";
  const counts = git.counts ?? countChanges(git.changes);
  const names = ["modified", "staged", "untracked", "conflicted"] as const;
  return (
    names.flatMap((name) => (counts[name] ? `${counts[name]} ${name}` : [])).join(", ") || "clean"
  );
}

/** `ahead 2, behind 1`. Empty when in step. */
export function describeDistance({ ahead, behind }: Comparison): string {
  return [ahead && `ahead ${ahead}`, behind && `behind ${behind}`].filter(Boolean).join(", ");
}

/** `main @ a3f91c2` */
export function describePosition({ branch, head, unavailable }: GitState): string {
  if (unavailable?.head !== undefined) return `${branch ?? "HEAD"} @ unavailable`;
  const nameless = unavailable?.branch === undefined ? "detached HEAD" : "unknown branch";
  return `${branch ?? nameless} @ ${head ? shortHash(head) : "no commits yet"}`;
}

/** `main @ a3f91c2 — 4 modified, 1 untracked, ahead 2` */
export function describeGit(git: GitState): string {
  const parts = [
    describeWorkingTree(git),
    git.upstream && describeDistance(git.upstream),
    git.operation && `${git.operation} in progress`,
  ];
  return `${describePosition(git)} — ${parts.filter(Boolean).join(", ")}`;
}

/** A file's name, quoted if it could be misread. */
export function describePath(name: string): string {
  return /["\\\u0000-\u001f]|^ | $| -> /.test(name) ? JSON.stringify(name) : name;
}

/** A line of `git status --short`. */
export function describeChange({ status, path, from }: Change): string {
  const letters = status.replace(/\s/g, " ").padEnd(2);
  return `${letters} ${from ? `${describePath(from)} -> ` : ""}${describePath(path)}`;
}

const MAX_INFERRED_TITLE_LENGTH = 160;

/** The title of a save that gave none. */
export function inferTitle(git: GitState | null, folder: string): string {
  return git ? truncate(wholeInferredTitle(git), MAX_INFERRED_TITLE_LENGTH) : `Work in ${folder}`;
}

/** That title before it is cut, which is what redaction has to see. */
export function wholeInferredTitle(git: GitState): string {
  const place = `Work on ${git.branch ?? "a detached HEAD"}`;
  if (!git.head) return git.unavailable?.head ? place : `${place}, before the first commit`;
  return `${place} at ${shortHash(git.head)} ${oneLine(git.subject ?? "")}`.trim();
}

/** The obvious next step, for an entry that states none. Whoever shows it marks it inferred. */
export function inferNextStep({ git, questions }: Entry): string {
  const counts = git && (git.counts ?? countChanges(git.changes));
  if (counts?.conflicted) return `resolve the conflicts in ${plural(counts.conflicted, "file")}`;
  if (git?.operation) return `finish or abort the ${git.operation} in progress`;
  if (questions[0]) return `answer the open question: ${oneLine(questions[0])}`;
  const changed = git?.changes.reduce((sum, { files = 1 }) => sum + files, git.changesOmitted ?? 0);
  if (changed) return `review the ${plural(changed, "uncommitted change")} and carry on or commit`;
  if (git?.upstream?.ahead)
    return `push ${plural(git.upstream.ahead, "commit")} to ${git.upstream.ref}`;
  return git?.head ? `carry on from ${describePosition(git)}` : "read this entry and carry on";
}

/** Whether an entry says what is next, which may be that nothing is left. */
export function statesNext({ next, finished }: Partial<Pick<Entry, "next" | "finished">>): boolean {
  return !!next?.length || finished !== undefined;
}

/** Whether a hook or a timer made an entry, a commit's included, and nobody asked for it. */
export function isAutomatic({ automatic, kind }: Pick<Entry, "automatic" | "kind">): boolean {
  return !!automatic || kind === "commit";
}

/** Whether an entry says nothing that git could not: no words of anyone's, and no response. */
export function isBare(entry: Entry): boolean {
  if ((!entry.titleInferred && entry.kind !== "commit") || statesNext(entry)) return false;
  const { status, phase, cost, responseInfo, conversations, retires, retiresNotes } = entry;
  const { changed, issues, routing, patterns } = entry;
  const others = [conversations, retires, retiresNotes, changed, issues, routing, patterns];
  const lists = [...LISTS.map((name) => entry[name]), ...others];
  return !status && !phase && !cost && !responseInfo && !lists.some((list) => list?.length);
}
