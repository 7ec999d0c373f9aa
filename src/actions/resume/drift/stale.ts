import type { Entry } from "../../../entry/schema.js";
import { readCommit } from "../../../git/commits.js";
import { versionsCommitted } from "../../../git/file-history.js";
import { unique } from "../../../support/lists.js";
import type { Present } from "../../../worktree/present.js";
import { RescueStore } from "../../../worktree/rescue/store.js";
import { nameOf } from "../../../worktree/rescue/work-tree.js";
import type { Notes } from "../notes.js";
import { FileJudge } from "./files.js";
import { savedWork } from "./saved-work.js";

const MAX_JUDGED = 4;

/** Names the checkpoints whose findings still hold, because HEAD has gained only their own work. */
export async function currentFindings(
  present: Present | null,
  checkpoint: Entry,
  { described, conversation }: Notes,
): Promise<Set<string>> {
  const withFindings = [
    ...[checkpoint, described].filter(({ findings }) => findings.length > 0),
    ...(conversation?.evidence ?? []).map(({ entry }) => entry).reverse(),
  ];
  const entries = unique(withFindings).slice(0, MAX_JUDGED);
  const results = await Promise.all(
    entries.map(async (entry) => present && wasCommittedAsIs(present, entry)),
  );
  return new Set(entries.flatMap(({ id }, at) => (results[at] ? id : [])));
}

async function wasCommittedAsIs(present: Present, entry: Entry): Promise<boolean> {
  const { repo, status } = present;
  const start = entry.git?.head;
  if (!start || !status.head || status.head.startsWith(start) || entry.git?.changes.length === 0)
    return false;
  const saved = new Map(
    savedWork(repo, new RescueStore(repo), entry).map((file) => [file.name, file.work]),
  );
  if (saved.size === 0 || !(await repo.objects.resolve(start))) return false;
  const [files, versions, head] = await Promise.all([
    new FileJudge(present).judge(entry),
    versionsCommitted(repo, { from: status.head, not: [start] }),
    readCommit(repo, status.head),
  ]);
  const latest = new Map(versions.toReversed().map(({ name, version }) => [name, version?.oid]));
  // A filter may change the bytes that are committed. For one commit, `FileJudge` allows for that.
  const isOneCommit = head?.parents.join() === start;
  const isAsSaved = ([name, oid]: [string, string | undefined]): boolean =>
    saved.has(name) && (isOneCommit || oid?.slice(0, 12) === saved.get(name)?.oid.slice(0, 12));
  const isKept = files.every(
    ({ path, state }) =>
      state === "unchanged" || (state === "committed" && latest.has(nameOf(path))),
  );
  return isKept && latest.size > 0 && [...latest].every(isAsSaved);
}
