import type { Combined } from "../../entry/fields/link.js";
import type { Link } from "../../entry/schema.js";
import { readCommits } from "../../git/commits.js";
import type { Diff } from "../../git/diffs.js";
import type { Repository } from "../../git/repository.js";
import { append } from "../../log/append.js";
import type { Log } from "../../log/log.js";
import { groupBy } from "../../support/lists.js";
import { isReplaying, readBranch } from "./branch.js";
import { combine, inheritance, newLink, readChanges, type Ties } from "./links.js";
import { withoutDropped } from "./replayed.js";

/** Git's list of `<old> <new>` lines, as the old commits of each new one. */
export function parseRewrites(input: string): Map<string, string[]> {
  const pairs = input.split("\n").flatMap((line) => {
    const [, from, to] = /^([0-9a-f]{40,64}) ([0-9a-f]{40,64})\b/.exec(line) ?? [];
    return from && to && from !== to ? { from, to } : [];
  });
  const groups = [...groupBy(pairs, ({ to }) => to)];
  return new Map(groups.map(([to, group]) => [to, group.map(({ from }) => from)]));
}

/** Links each rewritten commit's checkpoints to the commit that replaced it. */
export async function afterRewrite(repo: Repository, cause: string, input: string): Promise<void> {
  const reported = parseRewrites(input);
  const rewrites = cause === "rebase" ? await withoutDropped(repo, reported) : reported;
  const [branch, commits] = await Promise.all([
    readBranch(repo),
    readCommits(repo, [...rewrites.keys()]),
  ]);
  const tip = commits.at(-1);
  // A rebase reports each fixup as an amend, and then all of them again at its end.
  if (!tip || (cause === "amend" && isReplaying(repo, branch))) return;
  const prepare = async (log: Log): Promise<{ record: Link }[]> => {
    const all = await Promise.all(
      commits.map(async (commit) => ({
        commit,
        ...(await inheritance(log, rewrites.get(commit.oid) ?? [])),
      })),
    );
    const inherits = (ties: Ties): boolean =>
      [ties.entries, ties.formerPatchIds, ties.replaces].some((list) => list.length > 0);
    if (cause === "amend" && !all.some(inherits)) return [];
    // The tip gets a link even with nothing of its own, since a squash is matched through it.
    const moved = all.filter((each) => inherits(each) || each.commit === tip);
    const wanted = moved.map(({ commit }) => commit);
    const { diffs, squashes } = await readChanges(repo, branch, tip.oid, wanted);
    const added = new Map(all.map(({ commit, ...ties }) => [commit.oid, ties]));
    const combined = await Promise.all(squashes.map((squash) => combine(log, squash, added)));
    const isEmpty = ({ entries, commits = [] }: Combined): boolean =>
      entries.length + commits.length === 0;
    if (!all.some(inherits) && combined.every(isEmpty)) return [];
    return moved.map(({ commit, ...ties }, at) => {
      const change = { commit, diff: diffs[at] as Diff };
      return { record: newLink(repo, change, ties, commit === tip ? combined : []) };
    });
  };
  await append(repo, prepare, { pulled: true });
}
