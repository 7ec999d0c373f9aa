import { ownAuthorKey } from "../../entry/author-key.js";
import { isUnreadable } from "../../entry/record.js";
import { retirementsOf } from "../../entry/retired.js";
import { isEntry, type Entry } from "../../entry/schema.js";
import { listRefs, moveRefs } from "../../git/refs.js";
import type { Person, Repository } from "../../git/repository.js";
import { key } from "../../log/keys.js";
import { openLog, type Log } from "../../log/log.js";
import { noteRecords } from "../../log/notes.js";
import { originOf, PULLED_REFS, SHARED_REFS } from "../../log/refs.js";
import { UserError } from "../../support/errors.js";
import { groupBy } from "../../support/lists.js";
import { plural, truncate } from "../../support/text.js";
import { noteArrivalTimes } from "../../threads/clock.js";
import { InForce, placeOfHead } from "../../threads/in-force.js";
import { notePull } from "../../threads/last-pull.js";
import { toListed, type ListedItem } from "../../threads/marks.js";
import { chainWithout, readBatches } from "./chains.js";
import { pullFiles, type ArrivedFiles } from "./files/receive.js";
import { filesRefsIn } from "./files/refs.js";
import { exclusively } from "./lock.js";
import { holdersOfPurged, purgePulledRefs, warnOfUnfinishedPurges } from "./purged.js";
import { reconcile, type Reconciled } from "./reconcile.js";
import { chooseRemote, trackingRef } from "./remote.js";
import { clearTraces, noteRewrite } from "./traces.js";
import { Transport } from "./transport.js";
import { describeRefusal, refusedCommits, verifies, type RefusedCommit } from "./verify.js";

/** What is new from one author. */
export interface Arrival {
  authorKey: string;
  /** As their latest record gives it. */
  author: Person;
  /** True for the user's own ref: entries from another machine. */
  own: boolean;
  /** How many entries are new. */
  added: number;
  /** The newest few of them. */
  latest: { id: string; title: string }[];
  /** The first few items that they retired. */
  retired: ListedItem[];
  amended: number;
  forgotten: number;
  purged: number;
  links: number;
  /** Records that could not be read. */
  skipped: number;
}

export interface PullResult {
  remote: string;
  authors: Arrival[];
  /** The uncommitted files that came. Present only when there are any. */
  files?: ArrivedFiles[];
  /** The commits that were not taken. Present only with `checkpoint.verify`. */
  refused?: RefusedCommit[];
}

const MAX_LISTED = 5;
const MAX_RETIRED = 20;

/** Fetches every author's shared ref. Their entries then show in every view. */
export async function pullCheckpoints(
  repo: Repository,
  options: { remote?: string } = {},
): Promise<PullResult> {
  const remote = chooseRemote(repo, options.remote);
  return exclusively(repo, async () => {
    const transport = new Transport(repo, remote);
    const { tips, refs } = await transport.list();
    const { updates, refused } = await fetchUpdates(repo, transport, tips);
    warnOfRefusals(repo, refused);
    const moves = updates.filter(({ from, to }) => from !== to);
    if (moves.some(({ rewritten }) => rewritten)) noteRewrite(repo);
    await moveRefs(repo, "pull", async (attempt) => {
      const now = attempt > 0 ? await listRefs(repo, PULLED_REFS) : undefined;
      return moves.map((move) => (now ? { ...move, from: now.get(move.ref) ?? null } : move));
    });
    notePull(repo);
    let log = await openLog(repo, { writing: true });
    const holders = await holdersOfPurged(log);
    warnOfUnfinishedPurges(repo, holders);
    if (holders.length > 0) await purgePulledRefs(repo);
    await clearTraces(repo);
    if (holders.length > 0) log = await openLog(repo);
    const unreadable = new Set(log.index.unreadable.map(({ commit }) => commit));
    const arrived = moves.flatMap(({ fresh }) => fresh).filter((each) => !unreadable.has(each));
    await noteArrivals(repo, arrived);
    const authors: Arrival[] = [];
    for (const move of moves) if (move.fresh.length > 0) authors.push(await summarise(log, move));
    const files = await pullFiles(log, transport, filesRefsIn(refs));
    return {
      remote: remote.label,
      authors,
      ...(files.length > 0 && { files }),
      ...(verifies(repo) && { refused }),
    };
  });
}

async function fetchUpdates(
  repo: Repository,
  transport: Transport,
  tips: Map<string, string>,
): Promise<{ updates: Reconciled[]; refused: RefusedCommit[] }> {
  const { remote } = transport;
  const held = await listRefs(repo, PULLED_REFS);
  const warnOfLoss = (authorKey: string, what: string): void =>
    repo.reporter.warn(
      `'${SHARED_REFS}${authorKey}' on '${remote.label}' was ${what}; kept what this clone had`,
      authorKey === ownAuthorKey(repo)
        ? "run 'git checkpoint push' to restore it"
        : "its author's next push restores it",
    );
  for (const origin of [...held.keys()].map(originOf)) {
    if (origin?.remote === remote.name && !tips.has(origin.authorKey))
      warnOfLoss(origin.authorKey, "deleted");
  }
  const changed = [...tips].filter(
    ([authorKey, tip]) => held.get(trackingRef(remote, authorKey)) !== tip,
  );
  if (changed.length > 0) await transport.fetch(changed.map(([key]) => SHARED_REFS + key));
  const updates: Reconciled[] = [];
  const refused: RefusedCommit[][] = [];
  for (const [authorKey, tip] of changed) {
    const type = (await repo.objects.read(tip, 0))?.type;
    if (type === undefined) {
      throw new UserError(`'${remote.label}' changed during the pull`, { hint: "pull again" });
    }
    if (type !== "commit") {
      repo.reporter.warn(`skipped '${SHARED_REFS}${authorKey}': it is a ${type}, not a log`);
      continue;
    }
    const ref = trackingRef(remote, authorKey);
    const from = held.get(ref) ?? null;
    const untrusted = verifies(repo) ? await refusedCommits(repo, { ref, tip }, from) : [];
    refused.push(untrusted);
    const removed = new Set(untrusted.map(({ commit }) => commit));
    const taken = removed.size > 0 ? (await chainWithout(repo, { ref, tip }, removed)).tip : tip;
    if (taken === null) continue;
    const update = await reconcile(repo, ref, from, taken);
    if (update.lost > 0) warnOfLoss(authorKey, `rewound, losing ${plural(update.lost, "record")}`);
    updates.push(update);
  }
  return { updates, refused: refused.flat() };
}

function warnOfRefusals(repo: Repository, refused: RefusedCommit[]): void {
  for (const [authorKey, group] of groupBy(refused, (refusal) => refusal.authorKey)) {
    const ref = `'${SHARED_REFS}${authorKey}'`;
    for (const refusal of group.slice(0, MAX_LISTED))
      repo.reporter.warn(`refused ${describeRefusal(refusal)}`);
    repo.reporter.warn(
      `checkpoint.verify kept out ${plural(group.length, "record")} of ${ref}`,
      "trust its author's key in gpg or gpg.ssh.allowedSignersFile, and have them set checkpoint.sign; --json lists every record",
    );
  }
}

/** Brings the notes in step with commits that arrived. */
export function noteArrivals(repo: Repository, commits: readonly string[]): Promise<void> {
  return noteRecords(repo, commits.length, async function* () {
    for await (const batch of readBatches(repo, commits))
      yield batch.flatMap(({ record }) => (isUnreadable(record) ? [] : record));
  });
}

async function retiredBy(log: Log, entries: Entry[]): Promise<ListedItem[]> {
  const retirers = entries.filter((entry) => retirementsOf(entry).length > 0).slice(0, MAX_RETIRED);
  if (retirers.length === 0) return [];
  const inForce = new InForce(log, await placeOfHead(log));
  const closed = await Promise.all(retirers.map((entry) => inForce.closedBy(entry)));
  const judged = await inForce.judge(closed.flat());
  return judged.filter((item) => item.retiredBy ?? item.retiredElsewhereBy).map(toListed);
}

async function summarise(log: Log, { ref, fresh }: Reconciled): Promise<Arrival> {
  const authorKey = originOf(ref)?.authorKey ?? "";
  const arrival: Arrival = {
    authorKey,
    author: { name: "", email: "" },
    own: authorKey === log.ownKey,
    added: 0,
    latest: [],
    retired: [],
    amended: 0,
    forgotten: 0,
    purged: 0,
    links: 0,
    skipped: 0,
  };
  for await (const batch of readBatches(log.repo, fresh, ref)) {
    const ids: string[] = [];
    for (const { commit, record } of batch) {
      if (isUnreadable(record)) {
        const name = record.id ? `checkpoint ${record.id}` : `the record in ${commit.slice(0, 12)}`;
        if (++arrival.skipped <= MAX_LISTED)
          log.repo.reporter.warn(`skipped ${name}: ${truncate(record.detail, 200)}`);
        continue;
      }
      arrival.author = record.author;
      if (isEntry(record)) ids.push(record.id);
      else if (record.kind === "link") arrival.links++;
      else if (record.kind === "amendment") arrival.amended++;
      else arrival[record.purge ? "purged" : "forgotten"]++;
    }
    // Only what now shows counts: not a forgotten entry, nor a copy of one that we had.
    const shown = await log.list({ anyOf: ids.map(key.id) });
    const added = shown.filter(
      ({ sharedBy }) =>
        sharedBy && PULLED_REFS + sharedBy.remote + "/" + sharedBy.authorKey === ref,
    );
    const corrected = batch.flatMap(({ record }) =>
      "changes" in record ? key.id(record.target) : [],
    );
    const changed = [...added, ...(await log.list({ anyOf: corrected }))];
    noteArrivalTimes(log.repo, changed);
    if (arrival.retired.length < MAX_RETIRED)
      arrival.retired.push(...(await retiredBy(log, changed)).slice(0, MAX_RETIRED));
    arrival.added += added.length;
    const titles = added.map(({ id, title }) => ({ id, title }));
    arrival.latest = [...titles, ...arrival.latest].slice(0, MAX_LISTED);
  }
  return arrival;
}
