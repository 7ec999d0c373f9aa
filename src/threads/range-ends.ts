import { branchesHolding, remoteDefaultBranch, remoteNames } from "../git/branches.js";
import { currentBranch } from "../git/head.js";
import type { Repository } from "../git/repository.js";
import type { Log } from "../log/log.js";
import { NegativeAnswer, UserError } from "../support/errors.js";
import { unique } from "../support/lists.js";
import { oneLine, truncate } from "../support/text.js";
import { branchNamed, TRUNKS } from "../worktree/branch-moves.js";
import { Branches } from "./branches.js";
import { placeNamed, type Place } from "./place.js";

/** One end of a revision range. */
export interface End extends Place {
  /** As it was typed, or the name of the ref that was chosen. */
  name: string;
  /** True for a commit that its branch has moved on from. */
  isPast?: boolean;
}

/** What `to` has and `from` lacks. */
export interface Ends {
  from?: End;
  to: End;
  /** True for `a...b`, which also takes what only `from` has. */
  isSymmetric?: boolean;
}

const RANGE = /^(.*?)\.\.(\.?)(.*)$/s;

/** Whether a text is spelt as a range. A path that goes through a parent folder is not. */
export const looksLikeRange = (typed: string): boolean =>
  RANGE.test(typed) && !/(?:^|[/\\])\.\.(?:[/\\]|$)/.test(typed);

/** Reads `a..b`, `a...b` or one revision. As in git, an end that is left out is HEAD. */
export async function resolveRange(log: Log, typed: string): Promise<Ends> {
  if (log.repo.layout.standalone) {
    throw new UserError("there are no commits outside a git repository", {
      hint: "leave the range out",
    });
  }
  const [, left, third, right = typed] = RANGE.exec(typed) ?? [];
  const to = await endNamed(log, right || "HEAD");
  if (left === undefined) return { to };
  return { from: await endNamed(log, left || "HEAD", to.branch), to, isSymmetric: !!third };
}

/** A revision with the branch that it belongs to. `likely` is preferred where several hold it. */
export async function endNamed(log: Log, name: string, likely?: string | null): Promise<End> {
  const { repo } = log;
  const [tip, current] = await Promise.all([commitNamed(repo, name), currentBranch(repo)]);
  if (/^(?:HEAD|@)$/.test(name) && current !== null) return { name, branch: current, tip };
  const place = await placeNamed(log, name).catch((error: unknown) => {
    if (!(error instanceof NegativeAnswer)) throw error;
  });
  if (place && place.branch !== "HEAD" && (!tip || place.tip === tip)) return { name, ...place };
  if (tip) return { name, tip, ...(await branchHolding(log, tip, [likely, current])) };
  throw new UserError(`'${truncate(oneLine(name), 100)}' names no branch or commit`, {
    hint: "'git branch --all' lists the branches, and 'git fetch' brings a teammate's",
  });
}

async function commitNamed({ objects }: Repository, name: string): Promise<string | null> {
  // `:/text` would take a suffix as part of its text, so it is peeled in a second step.
  const named = await objects.resolve(name);
  return named && objects.resolve(`${named}^{commit}`);
}

/** A commit of the main line belongs to it, whichever other branches have it too. */
async function branchHolding(
  log: Log,
  oid: string,
  likely: (string | null | undefined)[],
): Promise<Pick<End, "branch" | "isPast">> {
  const branches = new Branches(log);
  const holders = (await branchesHolding(log.repo, oid)).map(({ ref, tip }) => ({
    branch: branchNamed(log.repo, ref),
    isPast: tip !== oid,
  }));
  const trunk = holders.find(({ branch }) => branches.isTrunk(branch));
  return (
    (trunk && { ...trunk, isPast: true }) ??
    likely.flatMap((name) => holders.filter(({ branch }) => branch === name))[0] ??
    holders.find(({ isPast }) => !isPast) ??
    holders[0] ?? { branch: null }
  );
}

/**
 * The branch that work is merged into: the named one, or else the default. A remote's copy comes
 * first, since a forge compares with that, and in a fork `upstream` comes before `origin`.
 */
export async function baseBranch(log: Log, name?: string): Promise<End | undefined> {
  const { repo } = log;
  const known = remoteNames(repo);
  const remotes = unique([...["upstream", "origin"].filter((at) => known.includes(at)), ...known]);
  const defaults = await Promise.all(remotes.map((remote) => remoteDefaultBranch(repo, remote)));
  const usual = [...defaults, ...repo.config.all("init.defaultBranch"), ...TRUNKS];
  const namesAt = (at: number): string[] =>
    name === undefined ? unique([defaults[at], ...usual].flatMap((each) => each ?? [])) : [name];
  const candidates = [
    ...remotes.flatMap((remote, at) =>
      namesAt(at).map((branch) => ({ branch, name: `${remote}/${branch}`, folder: "remotes" })),
    ),
    ...namesAt(-1).map((branch) => ({ branch, name: branch, folder: "heads" })),
    // Git would read these as part of a revision, and no branch's name has them.
  ].filter(({ branch }) => !/[~^:]|@\{|^HEAD$/.test(branch));
  const tips = await Promise.all(
    candidates.map((each) => repo.objects.resolve(`refs/${each.folder}/${each.name}`)),
  );
  const at = tips.findIndex(Boolean);
  const found = candidates[at];
  if (found) return { name: found.name, branch: found.branch, tip: tips[at] ?? null };
  return name === undefined ? undefined : endNamed(log, name);
}
