import type { Entry } from "../../entry/schema.js";
import { listIndex, listTree } from "../../git/listings.js";
import { operationInProgress } from "../../git/operation.js";
import { pathMatcher } from "../../git/path-matcher.js";
import type { Repository } from "../../git/repository.js";
import { aheadBehind, countCommits } from "../../git/revisions.js";
import { openLog } from "../../log/log.js";
import { NegativeAnswer, UserError } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import { otherWorktreeOf, readPresent, type Present } from "../../worktree/present.js";
import { dirtyFiles } from "../../worktree/rescue/dirty.js";
import { BEFORE_REWINDING } from "../../worktree/rescue/rewound.js";
import { pathOf } from "../../worktree/rescue/work-tree.js";
import { sweepLeftovers } from "../restore/apply.js";
import { carryOut, type WriteOptions, type Written } from "../restore/carry-out.js";
import { isWriting } from "../restore/step.js";
import { listPaths } from "../resume/brief/words.js";
import { chooseTarget } from "./choose.js";
import { readLastRequest } from "./last-request.js";
import { planRewind, type RewindPlan } from "./plan.js";
import { SavedTree } from "./saved-tree.js";
import { namesThatMayDiffer, type Ends } from "./survey.js";

export interface RewindOptions extends WriteOptions {
  /** An id, a unique prefix or a conversation. By default, just before an agent's latest request. */
  name?: string;
  /** Files, folders or patterns with `*`, from the current folder. By default, the whole work tree. */
  paths?: readonly string[];
  /** Goes ahead over commits made since, a merge or rebase begun since, or another worktree's checkpoint. */
  force?: boolean;
}

export interface Rewinding extends Written {
  /** How many commits HEAD has gained since the checkpoint, and how many it no longer has. */
  commits: { gained: number; lost: number };
  /** The files whose staged changes date from after the checkpoint, and are still in the index. */
  staged: string[];
  /** Without a name: the checkpoint from before the last earlier request that changed anything. */
  earlier: string | null;
}

/** Puts the work tree back as it was at a checkpoint. HEAD, the branches and the index do not change. */
export async function rewind(repo: Repository, options: RewindOptions = {}): Promise<Rewinding> {
  const [log, present] = await Promise.all([openLog(repo), readPresent(repo)]);
  if (!present) {
    throw new UserError("there is no git work tree here to rewind", {
      hint: "run it inside the repository",
    });
  }
  const target = await chooseTarget(log, options.name);
  const checkpoint = target.entry;
  const [then, now] = [checkpoint.git?.head ?? null, present.status.head];
  const [committed, index, commits] = await Promise.all([
    listTree(repo, then),
    listIndex(repo),
    commitsBetween(repo, then, now),
  ]);
  const atHead = then === now ? committed : await listTree(repo, now);
  const ends = { present, saved: new SavedTree(repo, target, committed), atHead, index };
  const names = chooseNames(ends, options.paths ?? []);
  if (!options.dryRun) sweepLeftovers(repo, names);
  const plan = await planRewind(ends, names);
  if (!options.force) await checkUnforced(present, checkpoint, plan, commits);
  const steps = plan.steps.filter(({ action, note }) => action !== "unchanged" || note);
  const title = BEFORE_REWINDING + checkpoint.id;
  const written = await carryOut(present, { checkpoint, steps, title }, options);
  const earlier = (options.name === undefined && readLastRequest(repo).previous) || null;
  return { ...written, commits, staged: stagedSince(ends, names), earlier };
}

function chooseNames(ends: Ends, paths: readonly string[]): string[] {
  const names = namesThatMayDiffer(ends);
  if (paths.length === 0) return names;
  const matchers = paths.map((path) => pathMatcher(ends.present.repo, path));
  const known = [...names, ...ends.saved.committed.keys()].map(pathOf);
  const unmatched = paths.find((_, at) => !known.some((path) => matchers[at]?.(path)));
  if (unmatched !== undefined) {
    throw new NegativeAnswer(`'${unmatched}' matches no file, at ${ends.saved.entry.id} or now`, {
      hint: "check the path; a rewind leaves ignored files alone",
    });
  }
  return names.filter((name) => matchers.some((matches) => matches(pathOf(name))));
}

async function commitsBetween(
  repo: Repository,
  then: string | null,
  now: string | null,
): Promise<Rewinding["commits"]> {
  if (then === now) return { gained: 0, lost: 0 };
  const count = async (from: string | null): Promise<number> =>
    from ? countCommits(repo, { from }) : 0;
  if (!then || !now) return { gained: await count(now), lost: await count(then) };
  const { ahead, behind } = await aheadBehind(repo, now, then);
  return { gained: ahead, lost: behind };
}

/** `2 commits were made since`. Empty when HEAD is where it was. */
export function describeCommits({ gained, lost }: Rewinding["commits"]): string {
  if (lost > 0) return `HEAD has since gained ${plural(gained, "commit")} and lost ${lost}`;
  return gained > 0 ? `${plural(gained, "commit was", "commits were")} made since` : "";
}

async function checkUnforced(
  { repo, status }: Present,
  checkpoint: Entry,
  { steps, undoingCommits }: RewindPlan,
  commits: Rewinding["commits"],
): Promise<void> {
  if (!steps.some(isWriting)) return;
  const { id, git } = checkpoint;
  const refuse = (cause: string, remedy: string): never => {
    throw new NegativeAnswer(`nothing was rewound to ${id}: ${cause}`, { hint: remedy });
  };
  if (await otherWorktreeOf(repo, checkpoint)) {
    refuse(
      `it was saved in the worktree '${git?.worktree}'`,
      "run it there, or add --force to make this one like it",
    );
  }
  const operation = await operationInProgress(repo);
  if (operation && operation !== git?.operation && operation !== "bisect") {
    refuse(
      `'git ${operation}' has been started since, and is not finished`,
      `run 'git ${operation} --abort' first, or add --force to rewind the files and leave it in progress`,
    );
  }
  if (undoingCommits.length === 0) return;
  const paths = listPaths(undoingCommits.map(({ name }) => pathOf(name)));
  const place =
    git?.branch && git.branch !== status.branch ? `it was saved on ${git.branch}, ` : "";
  refuse(
    `${place}${describeCommits(commits)}, and it would undo committed changes to ${paths}`,
    "add --force to undo them in the work tree only, or name other paths after '--'",
  );
}

function stagedSince({ present, saved }: Ends, names: readonly string[]): string[] {
  const dirty = dirtyFiles(present.status.items);
  return names
    .filter((name) => {
      const [now, then] = [dirty.get(name)?.staged, saved.kept.get(name)?.staged];
      const isKnown = !saved.isPartial && saved.at(name).was !== "unkept";
      return isKnown && now !== undefined && (then === undefined || then?.oid !== now?.oid);
    })
    .map(pathOf)
    .sort();
}
