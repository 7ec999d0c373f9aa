import { currentAgent } from "../../agents/current.js";
import { sessions } from "../../agents/sessions.js";
import { createdSecond } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import type { Commit } from "../../git/commits.js";
import type { Diff } from "../../git/diffs.js";
import type { Branch, BranchStep } from "../../git/reflog.js";
import type { Repository } from "../../git/repository.js";
import { newestFirst, type Row } from "../../log/index/row.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { SECONDS_IN } from "../../support/time.js";
import { isCheckpoint, MAX_PER_COMMIT, NEARBY_SECONDS, pathsOf, workOf } from "../why/relations.js";
import { withoutBystanders, type Committer } from "../why/writers.js";
import { creationOf } from "./branch.js";

export interface NewCommit {
  commit: Commit;
  diff: Diff;
  branch: Branch;
}

// Work may wait through other commits, but a hook cannot look back for ever.
const LOOK_BACK = { entries: 24, seconds: 30 * SECONDS_IN.day };

/** The ids of the checkpoints saved while a commit's changes were being written, oldest first. */
export async function checkpointsFor(log: Log, made: NewCommit): Promise<string[]> {
  const { commit, diff, branch } = made;
  const [latest, before] = branch.steps;
  const action = latest?.oid === commit.oid ? latest.action : "";
  const previous = (action && before?.oid) || (commit.parents[0] ?? null);
  const isCopy = commit.parents.length > 1 || /^(commit \()?(cherry-pick|revert)/.test(action);
  const files = new Map(diff.files.map((file) => [file.path, file]));
  const taken = new Set<string>();
  let overtaken = false;
  const verdicts: Promise<Entry | false>[] = [];

  // It reads `taken` and `overtaken` before its first await, so it sees only the later commits.
  const belongs = async (entry: Entry): Promise<boolean> => {
    const head = entry.git?.head ?? null;
    const work = pathsOf(workOf(log.repo, entry));
    const shared = work.filter((path) => files.has(path));
    // Nobody was writing a merge's or a cherry-pick's changes, unless it stopped on a conflict.
    if (isCopy) return head === previous && !!entry.git?.operation;
    if (work.length === 0) {
      const recent = Date.now() / 1000 - createdSecond(entry) <= NEARBY_SECONDS;
      return head === previous && recent && !overtaken && namesOf(branch).includes(branchOf(entry));
    }
    if (head === previous) return shared.length > 0;
    // HEAD has moved since. The work is still the same if nothing in between touched its files.
    const waiting = shared.filter((path) => !taken.has(path)).slice(0, 20);
    const bases = await Promise.all(
      waiting.map(async (path) => head && log.repo.objects.resolve(`${head}:${path}`)),
    );
    return waiting.some((path, at) => {
      const base = files.get(path)?.before ?? "";
      return bases[at] ? bases[at] === base : /^0+$/.test(base);
    });
  };

  const seen = await candidates(log, branch, previous);
  for (const entry of seen) {
    if (entry.kind !== "commit") {
      if (isCheckpoint(entry)) verdicts.push(belongs(entry).then((yes) => yes && entry));
      continue;
    }
    const paths = pathsOf(entry.git?.changes ?? []);
    for (const path of paths) taken.add(path);
    // A plan belongs to the first commit after it, even one that was undone. This commit gets the
    // plan only if it changes the same files.
    overtaken ||= !paths.some((path) => files.has(path));
  }
  const related = (await Promise.all(verdicts)).filter((entry) => entry !== false);
  const committer = related.some(({ agent }) => agent) ? committerIn(log.repo) : undefined;
  const kept = withoutBystanders(log.repo, related, seen, new Set(files.keys()), committer);
  return kept
    .slice(0, MAX_PER_COMMIT)
    .map(({ id }) => id)
    .reverse();
}

/** The hook inherits the environment of whoever ran `git commit`. */
function committerIn(repo: Repository): Committer | undefined {
  const agent = currentAgent(repo);
  if (agent?.sessionId === undefined) return agent;
  return { ...agent, startedAt: sessions.read(repo, agent.sessionId)?.startedAt };
}

/** The latest entries of this line of work, newest first. */
async function candidates(log: Log, branch: Branch, previous: string | null): Promise<Entry[]> {
  const here = log.repo.layout.workTree;
  const since = new Date(Date.now() - LOOK_BACK.seconds * 1000);
  const creation = creationOf(branch);
  const names = namesOf(branch);
  const rows = (keys: string[], anyOf: string[] | undefined, max: number): Row[] => {
    const found: Row[] = [];
    for (const row of log.records.rows({ keys: [key.listed, key.madeHere, ...keys], anyOf })) {
      found.push(row);
      if (found.length === max) break;
    }
    return found;
  };
  const onTop = [previous, creation?.oid].flatMap((oid, at) =>
    oid
      ? rows([key.commit(oid)], SAYS_SOMETHING, at === 0 ? MAX_PER_COMMIT : LOOK_BACK.entries)
      : [],
  );
  const recent = names
    .flatMap((name) => rows([key.branch(name)], undefined, LOOK_BACK.entries))
    .filter(({ created }) => created >= since.getTime());
  const once = new Map([...onTop, ...recent].map((row) => [row.sequence, row]));
  const all = [...once.values()].sort(newestFirst);
  // A commit's entry matters only to the checkpoints before it.
  const ofCommits = names.flatMap((name) =>
    rows([key.branch(name), key.kind("commit")], undefined, LOOK_BACK.entries),
  );
  const isCommit = new Set(ofCommits.map(({ sequence }) => sequence));
  const entries = await log.replay(
    all.slice(0, all.findLastIndex(({ sequence }) => !isCommit.has(sequence)) + 1),
  );
  return entries.filter((entry) => {
    if (names.includes(branchOf(entry)))
      return branch.name !== null || entry.git?.worktree === here;
    return entry.git?.worktree === here && wasCarriedOver(entry, creation);
  });
}

const SAYS_SOMETHING = [key.explicit, key.meaningful];

const branchOf = (entry: Entry): string | null => entry.git?.branch ?? null;

/** The branch's name and its former ones. */
function namesOf({ name, steps }: Branch): (string | null)[] {
  const renamed = /^Branch: renamed refs\/heads\/(\S+)/;
  return [name, ...steps.flatMap(({ action }) => renamed.exec(action)?.[1] ?? [])];
}

/** `git switch -c` takes the uncommitted work along to the new branch. */
function wasCarriedOver(entry: Entry, creation: BranchStep | undefined): boolean {
  if (!creation || creation.oid !== entry.git?.head || creation.time < createdSecond(entry))
    return false;
  return ["HEAD", branchOf(entry)].includes(creation.action.split(" ").at(-1) ?? "");
}
