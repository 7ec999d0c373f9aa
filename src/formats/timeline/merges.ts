import { shortHash } from "../../entry/describe.js";
import type { Entry } from "../../entry/schema.js";
import { logRange } from "../../git/log.js";
import { groupBy, unique, uniqueBy } from "../../support/lists.js";
import type { HistoryCommit } from "../../threads/history.js";
import type { InForce } from "../../threads/in-force.js";
import { branchMergedBy } from "../../threads/merges.js";
import { Reach } from "../../threads/reach.js";
import type { Merge } from "./data.js";
import type { Shown } from "./shown.js";

// Each of these costs git processes, so only the branches that were last saved on get them.
const MAX_SEARCHED_FOR_SQUASHES = 200;
const MAX_READ_FOR_MERGES = 30;

type Commit = Pick<HistoryCommit, "oid" | "parents" | "subject" | "committed">;

interface Found {
  commit: Commit;
  from: string;
  into: string;
}

/** The merges of the branches that some entries, given newest first, were saved on. */
export async function findMerges(
  { log, clock, reach }: InForce,
  entries: readonly Entry[],
  shown: Shown,
): Promise<Merge[]> {
  const { branches } = reach.ancestry;
  const byBranch = groupBy(entries, ({ git }) => git?.branch ?? "");
  byBranch.delete("");
  const topics = [...byBranch.keys()].filter((name) => !branches.isTrunk(name));
  const since = entries.reduce((time, entry) => Math.min(time, clock.timeOf(entry)), Infinity);
  const found: Found[] = [];
  const addNamed = (commit: Commit, into: string | undefined): void => {
    const name = (commit.parents.length > 1 && branchMergedBy(commit.subject)) || "";
    const from = [name, name.slice(name.indexOf("/") + 1)].find((each) => byBranch.has(each));
    if (!from || !into || from === into || commit.committed < since - 1000) return;
    if (byBranch.has(into) || branches.isTrunk(into)) found.push({ commit, from, into });
  };

  const trunkTips: string[] = [];
  for (const into of branches.trunks) {
    // The local branch may be behind its remote's, or ahead of it.
    for (const tip of unique((await branches.refsOf(into)).map(({ oid }) => oid))) {
      if (trunkTips.includes(tip)) continue;
      trunkTips.push(tip);
      const trunk = new Reach(log, clock, { branch: into, tip });
      const landings = landingsOf((await trunk.ancestry.history()).since(0), tip);
      for (const [commit, landing] of landings.values()) {
        addNamed(commit, commit === landing ? into : / into (\S+)$/.exec(commit.subject)?.[1]);
      }
      for (const from of topics.slice(0, MAX_SEARCHED_FOR_SQUASHES)) {
        const saves = byBranch.get(from) ?? [];
        // A branch may have gone on after it was merged, so its first save is tried too.
        for (const entry of unique([saves[0], saves.at(-1)] as Entry[])) {
          const isFound = ({ commit, ...ends }: Found): boolean =>
            ends.from === from && ends.into === into && commit.committed >= clock.timeOf(entry);
          if (found.some(isFound)) break;
          const evidence = await trunk.mergedBy(entry);
          const [, commit] = landings.get(evidence?.oid ?? "") ?? [];
          if (commit) found.push({ commit, from, into });
          if (commit) break;
        }
      }
      trunk.finish();
    }
  }
  for (const into of topics.slice(0, MAX_READ_FOR_MERGES)) {
    const [ref] = await branches.refsOf(into);
    const range = { from: ref?.oid ?? "", not: trunkTips, firstParent: true, max: 1000 };
    for (const commit of (ref && (await logRange(log.repo, range))) ?? []) {
      addNamed({ ...commit, committed: commit.committed * 1000 }, into);
    }
  }
  return uniqueBy(found, ({ commit, from }) => `${commit.oid} ${from}`).map(
    ({ commit, from, into }) => ({
      commit: shortHash(commit.oid),
      subject: shown.line(commit.subject),
      time: commit.committed / 1000,
      from: shown.lane(from),
      into: shown.lane(into),
      isLinear: commit.parents.length < 2 || undefined,
    }),
  );
}

/** Each commit of a history by its hash, with the commit of the tip's own line that brought it. */
function landingsOf(
  commits: readonly Commit[],
  tip: string,
): Map<string, [commit: Commit, landing: Commit]> {
  const byId = new Map(commits.map((commit) => [commit.oid, commit]));
  const line: Commit[] = [];
  for (let at = byId.get(tip); at; at = byId.get(at.parents[0] ?? "")) line.push(at);
  const landings = new Map<string, [Commit, Commit]>();
  for (const landing of line.reverse()) {
    const pending = [landing.oid];
    for (const oid of pending) {
      const commit = byId.get(oid);
      if (!commit || landings.has(oid)) continue;
      landings.set(oid, [commit, landing]);
      pending.push(...commit.parents);
    }
  }
  return landings;
}
