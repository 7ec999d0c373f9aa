import type { Entry } from "../../entry/schema.js";
import { readCommit, readCommits, type Commit } from "../../git/commits.js";
import { readDiffs, type Diff } from "../../git/diffs.js";
import { patchIds } from "../../git/patch-ids.js";
import type { Repository } from "../../git/repository.js";
import { isShallow } from "../../git/revisions.js";
import { key } from "../../log/keys.js";
import { openLog, type Log } from "../../log/log.js";
import { inBatches } from "../../log/records.js";
import { UserError } from "../../support/errors.js";
import { collect } from "../../support/lists.js";
import { placeOfHead } from "../../threads/in-force.js";
import { Marker, type Marks } from "../../threads/marks.js";
import { directlyBehind, type Direct } from "./direct.js";
import { inferenceCandidates, inferFrom } from "./inferred.js";
import { matchedTo, type Match } from "./matched.js";
import { checkpointsOn, ownPatchIds, pathsOf, unlinked, workOf } from "./relations.js";
import { resolveTarget, type Target } from "./target.js";

/** How a checkpoint is tied to a commit. */
export interface WhyTie {
  /** For `uncommitted` work, the HEAD that it stands on. */
  commit: string;
  subject: string;
  how: "linked" | "saved-after" | "matched" | "inferred" | "uncommitted";
  /** Present when `how` is `matched`. */
  matchedBy?: Match["by"];
  /** The commit that matched. It may not be in this repository. */
  original?: string;
}

export type WhyAnswer = Entry & Marks & { why: WhyTie };

export interface WhyOptions {
  limit?: number;
  /** Reads the target as a path even where it names a commit. */
  asPath?: boolean;
}

/** The checkpoints behind a commit, a range, a path or `<path>:<line>`: newest commit first, once each. */
export async function why(
  repo: Repository,
  target: string,
  options: WhyOptions = {},
): Promise<WhyAnswer[]> {
  return (await collect(whyInBatches(repo, target, options))).flat();
}

/** The same answers as they are found, which for a path is while git still walks its history. */
export async function* whyInBatches(
  repo: Repository,
  target: string,
  { limit = Infinity, asPath = false }: WhyOptions,
): AsyncGenerator<WhyAnswer[]> {
  if (repo.layout.standalone) {
    throw new UserError("there are no commits outside a git repository", {
      hint: "use 'git checkpoint search' here",
    });
  }
  const opening = openLog(repo);
  // The log opens while git looks for commits, and a failure to open it is thrown below.
  opening.catch(() => undefined);
  const asked = await resolveTarget(repo, opening, target, asPath);
  const head = asked.isUnderHead ? await repo.objects.resolve("HEAD") : null;
  const given = new Set<Entry["id"]>();
  let marker: Marker | undefined;
  let failure: string | undefined;
  for await (const batch of asked.batches) {
    const log = await opening;
    const pending = !marker && asked.uncommitted ? await uncommittedWork(log, asked) : [];
    marker ??= new Marker(log);
    failure = batch.failure ?? failure;
    const answers = new Map<Entry["id"], WhyAnswer>();
    for (const oids of inBatches(batch.commits, 32)) {
      if (given.size + answers.size >= limit) break;
      const gathered = await gatherAll(log, await readCommits(repo, oids));
      failure ??= gathered.find(({ diff }) => diff?.failure)?.diff?.failure;
      const found = await Promise.all(gathered.map((evidence) => answersFrom(log, evidence, head)));
      for (const answer of found.flat())
        if (!given.has(answer.id) && !answers.has(answer.id)) answers.set(answer.id, answer);
    }
    // Uncommitted work stands on the newest commit, so only the first batch can claim it.
    const first = pending.filter(({ id }) => !answers.has(id));
    const fresh = [...first, ...answers.values()].slice(0, limit - given.size);
    for (const { id } of fresh) given.add(id);
    if (fresh.length > 0) yield await marker.mark(fresh);
    if (given.size >= limit) return;
  }
  if (failure === undefined) return;
  // What git could not read may hold an answer, so "none" would be a guess.
  const problem = `cannot read all the history of '${target}': ${failure}`;
  const hint = await remedyForHistory(repo, asked);
  if (given.size === 0) throw new UserError(problem, { hint });
  repo.reporter.warn(problem, hint);
}

async function remedyForHistory(repo: Repository, { path }: Target): Promise<string> {
  if (await isShallow(repo)) return "run 'git fetch --unshallow'";
  const command = path === undefined ? "git show" : "git log --patch --full-diff";
  return `in a partial clone, run '${command}' on it once, so that git fetches what is missing`;
}

const tie = (entry: Entry, commit: Commit, how: WhyTie["how"], more = {}): WhyAnswer => ({
  ...entry,
  why: { commit: commit.oid, subject: commit.subject, how, ...more },
});

async function uncommittedWork(log: Log, { path, top }: Target): Promise<WhyAnswer[]> {
  const { branch, tip } = top ?? (await placeOfHead(log));
  const head = tip && (await readCommit(log.repo, tip));
  if (!head) return [];
  const isBelow = (name: string): boolean => path === "." || `${name}/`.startsWith(`${path}/`);
  const onTop = (await checkpointsOn(log, head.oid)).filter(
    (entry) => path === undefined || pathsOf(workOf(log.repo, entry)).some(isBelow),
  );
  if (onTop.length === 0) return [];
  // A checkpoint of another branch at this commit is about other work, which may be committed.
  const waiting = await unlinked(log, onTop);
  const here = waiting.filter(({ git }) => (git?.branch || null) === branch);
  return here.map((entry) => tie(entry, head, "uncommitted"));
}

interface Evidence extends Direct {
  commit: Commit;
  /** The patch ids that our own hook worked out, which spares a diff. */
  knownPatchIds: string[] | undefined;
  candidates: Entry[];
  diff?: Diff;
}

async function gatherAll(log: Log, commits: Commit[]): Promise<Evidence[]> {
  const gathered = await Promise.all(commits.map((commit) => gather(log, commit)));
  const anyLinks = !log.records.rows({ keys: [key.kind("link")] }).next().done;
  const unread = gathered.filter(
    ({ knownPatchIds, candidates }) => candidates.length > 0 || (anyLinks && !knownPatchIds),
  );
  const requests = unread.map(({ commit }) => ({ commit: commit.oid, base: commit.parents[0] }));
  const diffs = await readDiffs(log.repo, requests);
  for (const [at, evidence] of unread.entries()) evidence.diff = diffs[at];
  return gathered;
}

async function gather(log: Log, commit: Commit): Promise<Evidence> {
  const direct = await directlyBehind(log, commit);
  const knownPatchIds = ownPatchIds(direct.links);
  const hookSawIt = direct.links.some(
    ({ origin, record }) => !origin || commit.emails.includes(record.author.email.toLowerCase()),
  );
  const candidates = hookSawIt ? [] : await inferenceCandidates(log, commit);
  return { ...direct, commit, knownPatchIds, candidates };
}

async function answersFrom(
  log: Log,
  evidence: Evidence,
  descendant: string | null,
): Promise<WhyAnswer[]> {
  const { commit, diff } = evidence;
  const [matches, inferred] = await Promise.all([
    matchedTo(log, commit, evidence.knownPatchIds ?? (diff ? patchIds(diff, commit) : [])),
    diff ? inferFrom(log.repo, commit, diff, evidence.candidates, descendant) : [],
  ]);
  return [
    ...evidence.following.map((entry) => tie(entry, commit, "saved-after")),
    ...evidence.linked.map((entry) => tie(entry, commit, "linked")),
    ...matches.map(({ entry, by, original }) =>
      tie(entry, commit, "matched", { matchedBy: by, original }),
    ),
    ...inferred.map((entry) => tie(entry, commit, "inferred")),
  ];
}
