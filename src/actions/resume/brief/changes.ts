import { join, relative, sep } from "node:path";
import { describeDistance, shortHash } from "../../../entry/describe.js";
import type { Entry } from "../../../entry/schema.js";
import type { Repository } from "../../../git/repository.js";
import { groupBy } from "../../../support/lists.js";
import { plural } from "../../../support/text.js";
import { isFromElsewhere } from "../../../worktree/rescue/carried.js";
import { whyNoFiles } from "../../../worktree/rescue/rescued.js";
import type { Drift } from "../drift/drift.js";
import type { FileDrift, FileState } from "../drift/verdict.js";
import { cameLine, offerLine, stayedLine } from "./carried.js";
import type { Facts } from "./facts.js";
import type { Part, Rank } from "./layout.js";
import { ageOf, command, label, listed, listPaths, shellWord, type Line } from "./words.js";

const MAX_NAMED_IN_A_COMMAND = 12;

const changes = (rank: Rank, lines: Line[]): Part[] =>
  listed("Changed since", rank, "change", lines);

/** How the repository differs from what the checkpoint saw. */
export function changeParts({ log, checkpoint, drift, otherLoss }: Facts): Part[] {
  const { repo } = log;
  const isForeign = isFromElsewhere(repo, checkpoint);
  const { files, missingBase } = drift;
  // Once they are applied, another clone's files are this one's work like any other.
  const isOffered = isForeign && !otherLoss?.wasApplied;
  const lost = changes("lost", [
    isForeign &&
      (drift.notCheckedOut || drift.unavailable !== undefined) &&
      cameLine(log, checkpoint),
    ...(isOffered
      ? [
          offerLine(log, { entry: checkpoint, files, missingBase }, true),
          ...stashLines(checkpoint, files, "", undefined),
        ]
      : lostLines(repo, checkpoint, files, drift.worktree)),
    ...(otherLoss?.entry ? lostLines(repo, otherLoss.entry, otherLoss.files, undefined, true) : []),
    ...(otherLoss?.offers.map((offer) => offerLine(log, offer, false)) ?? []),
  ]);
  if (drift.unavailable !== undefined) return lost;
  const history = changes("drift", [
    ...branchLines(drift, checkpoint, isForeign),
    ...commitLines(drift, checkpoint, isForeign),
    ...upstreamLines(drift),
    drift.now?.operation && `A ${drift.now.operation} is in progress.`,
  ]);
  const moved = drift.files.some(({ state }) => state !== "unchanged") || drift.newlyDirty.length;
  const isQuiet = lost.length + history.length === 0 && !moved;
  return [
    ...lost,
    ...changes("drift", [isQuiet && nothingChanged(drift, isForeign)]),
    ...history,
    ...changes("driftDetail", [
      ...fileLines(drift, checkpoint, isOffered),
      isForeign && stayedLine(log, checkpoint),
    ]),
  ];
}

/** It claims only what was compared. */
function nothingChanged({ branch, notCheckedOut }: Drift, isForeign: boolean): string {
  if (notCheckedOut)
    return "Nothing: the branch is where it was. It is not checked out, so no files were compared.";
  if (isForeign) return "Nothing: the branch and HEAD are as they were.";
  return branch?.unknown
    ? "Nothing: HEAD and files are as they were. The checkpoint's branch is unknown."
    : "Nothing: the branch, HEAD and files are as they were.";
}

function lostLines(
  repo: Repository,
  entry: Entry,
  files: FileDrift[],
  worktree: string | undefined,
  isAnother = false,
): string[] {
  const lost = files.filter(({ state, stash }) => state === "lost" && !stash);
  const groups = groupBy(lost, ({ restorable, staged }) =>
    restorable ? (staged ? "staged" : "work") : "gone",
  );
  const source = isAnother ? ` from checkpoint ${entry.id} (${ageOf(entry)})` : "";
  const lines = [...groups].map(([kind, group]) => {
    const paths = group.map(({ path }) => path);
    const what = `Uncommitted work lost${kind === "staged" ? " from the index" : ""}${source}`;
    const opening = `${what}: ${listPaths(paths)}${inferredNote(group)}.`;
    if (kind === "gone") {
      const why = files.some((file) => file.restorable)
        ? "it was not kept"
        : whyNoFiles(repo, entry);
      return `${opening} It cannot be restored: ${label(why, 200)}.`;
    }
    // Restoring the whole checkpoint would also overwrite what has moved on.
    const isAll = files.every((file) => file.state === "unchanged" || group.includes(file));
    const words = paths.map((path) => shellWord(worktree ? path : fromCurrentFolder(repo, path)));
    const canName = words.length <= MAX_NAMED_IN_A_COMMAND && !words.includes(undefined);
    const restore = `restore ${entry.id}${kind === "staged" ? " --staged" : ""}`;
    const exact = command(isAll || !canName ? restore : `${restore} -- ${words.join(" ")}`);
    const caution = isAll || canName ? "" : " (it restores the others too; try --dry-run first)";
    return `${opening}\n  Bring it back${worktree ? ", in that worktree" : ""}: ${exact}${caution}`;
  });
  return [...lines, ...stashLines(entry, files, source, worktree)];
}

function stashLines(
  { id }: Entry,
  files: FileDrift[],
  source: string,
  worktree: string | undefined,
): string[] {
  const pathsOf = (group: FileDrift[]): string => listPaths(group.map(({ path }) => path));
  const lost = files.filter(({ state }) => state === "lost");
  return [...groupBy(lost, ({ stash }) => stash)].flatMap(([stash, group]) => {
    if (!stash) return [];
    const unsure = group.filter(({ stashed }) => !stashed);
    const isKept = unsure.some(({ restorable }) => restorable);
    const hint = isKept ? `; ${command(`diff ${id}`)} shows what was saved` : "";
    const caution =
      unsure.length > 0 ? ` ${pathsOf(unsure)} may have been edited first${hint}.` : "";
    const index = group.some(({ staged }) => staged) ? " --index" : "";
    const pop = `git stash pop${index}${stash === "stash@{0}" ? "" : ` '${stash}'`}`;
    const opening = `Uncommitted work stashed${source}: ${pathsOf(group)}.${caution}`;
    return `${opening}\n  Bring it back${worktree ? ", in that worktree" : ""}: \`${pop}\``;
  });
}

const fromCurrentFolder = ({ layout, root }: Repository, path: string): string =>
  relative(layout.cwd, join(root, path)).split(sep).join("/");

const inferredNote = (files: FileDrift[]): string =>
  files.some(({ inferred }) => inferred) ? " (inferred: content was not recorded)" : "";

const branchName = (branch: string | null): string => (branch ? label(branch) : "a detached HEAD");

function branchLines({ branch, worktree }: Drift, { git }: Entry, isForeign: boolean): Line[] {
  if (!branch) return [];
  const { then, now, switched, deleted, mergedInto, rewrite, added } = branch;
  const events = [
    added && `gained ${plural(added, "commit")}`,
    rewrite && `was ${rewrite === "rewritten" ? "rewritten (amended or rebased)" : rewrite}`,
    mergedInto && `was merged into ${label(mergedInto)}`,
    deleted && "was deleted",
    branch.renamed && `was renamed to ${branchName(now)}`,
  ].filter(Boolean);
  const consequence = rewrite && git?.head ? `: ${shortHash(git.head)} is no longer on it` : "";
  const move =
    isForeign || worktree
      ? `It was saved on ${branchName(then)}, and this is ${branchName(now)}.`
      : `The branch switched from ${branchName(then)} to ${branchName(now)}.`;
  return [
    switched && move,
    events.length > 0 && `Branch ${branchName(then)} ${events.join(" and ")}${consequence}.`,
  ];
}

function commitLines(drift: Drift, { git }: Entry, isForeign: boolean): Line[] {
  const { commits, newest = [], dropped = 0, commitMissing, branch } = drift;
  const start = shortHash(git?.head ?? "");
  const absence = isForeign ? "is not in this clone; fetching may bring it" : "no longer exists";
  const list = newest.map(({ oid, subject }) => `\n  - ${shortHash(oid)} ${label(subject, 72)}`);
  const count = plural(commits, commitMissing ? "later commit" : "new commit");
  const which = commits > newest.length ? ", the latest being" : "";
  return [
    commitMissing && `Its commit ${start} ${absence}.`,
    dropped > 0 &&
      (!branch?.rewrite || branch.switched) &&
      `HEAD lacks ${plural(dropped, "commit")} that it had.`,
    commits > 0 && `${count}${which}:${list.join("")}`,
  ];
}

function upstreamLines({ upstream }: Drift): string[] {
  if (!upstream) return [];
  const { ref, gone, gained, lost } = upstream;
  const moves = [
    gone && "is gone",
    gained && `gained ${plural(gained, "commit")}`,
    lost && `lost ${plural(lost, "commit")}`,
  ].filter(Boolean);
  const position =
    upstream.ahead === undefined ? "" : `; HEAD is ${describeDistance(upstream) || "in step"}`;
  return moves.length > 0 ? [`Upstream ${label(ref)} ${moves.join(" and ")}${position}.`] : [];
}

const STATE_WORDS: [FileState, string][] = [
  ["changed", "Files changed again"],
  ["committed", "Files committed"],
  ["unchanged", "Files unchanged and still uncommitted"],
];

function fileLines(
  { files, newlyDirty, worktree }: Drift,
  { id }: Entry,
  isOffered: boolean,
): Line[] {
  const states = STATE_WORDS.filter(([state]) => !isOffered || state !== "changed");
  const rest = files.filter(({ rewound }) => !rewound);
  const rewound = files.flatMap(({ path, rewound }) => (rewound ? path : []));
  // What is only inferred, such as a folder of dependencies, must not bury what is known.
  const lines = [undefined, true].flatMap((inferred) =>
    states.flatMap(([state, words]) => {
      const group = rest.filter((file) => file.state === state && file.inferred === inferred);
      const paths = group.map(({ path }) => path);
      const isKept = state === "changed" && group.some(({ restorable }) => restorable);
      const hint = isKept ? ` ${command(`diff ${id}`)} shows what was saved.` : "";
      return group.length > 0 ? `${words}: ${listPaths(paths)}${inferredNote(group)}.${hint}` : [];
    }),
  );
  return [
    worktree && files.length > 0 && `Its files are in the worktree ${label(worktree, 200)}.`,
    rewound.length > 0 && `Taken back on purpose, by a rewind: ${listPaths(rewound)}.`,
    ...lines,
    newlyDirty.length > 0 && `Other uncommitted files here: ${listPaths(newlyDirty)}.`,
  ];
}
