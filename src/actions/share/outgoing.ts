import { authorKey } from "../../entry/author-key.js";
import { isBare } from "../../entry/describe.js";
import { MAX_SHARED_RECORD_BYTES } from "../../entry/limits.js";
import { formatRecord, isUnreadable } from "../../entry/record.js";
import { isEntry, type Entry, type Link } from "../../entry/schema.js";
import { worktreeRoots } from "../../git/worktrees.js";
import { key } from "../../log/keys.js";
import type { Provenance } from "../../log/corrections.js";
import { applyAmendments, type Stored } from "../../log/replay.js";
import { errorText } from "../../support/errors.js";
import { groupBy } from "../../support/lists.js";
import { oneLine, plural, truncate } from "../../support/text.js";
import { SessionLabels } from "../../threads/session-labels.js";
import { entryIdOf, readBatches } from "./chains.js";
import { planLinks } from "./outgoing-links.js";
import { ownRecordsOf } from "./own-records.js";
import type { RemoteView } from "./remote-view.js";
import { Copier, type Outgoing } from "./shared-copy.js";

export interface SendRules {
  withResponses: boolean;
  /** The author keys of the addresses that are the user's. */
  ownKeys: string[];
}

export interface LeftBehind {
  private: number;
  /** Entries that hold nothing but git state. */
  bare: number;
  /** Entries that someone else wrote elsewhere, and that were imported. */
  foreign: number;
  responses: number;
}

const MAX_NAMED = 5;

/**
 * Works out what the remote lacks, of all that concerns the records in some commits. `withFiles` is
 * the id of an entry whose files are going, and which must go too, though it holds only git state.
 */
export async function planOutgoing(
  view: RemoteView,
  commits: readonly string[],
  rules: SendRules,
  withFiles?: string,
): Promise<{ sent: Outgoing[]; leftBehind: LeftBehind }> {
  const { repo } = view.log;
  const plan = new Plan(view, rules, await worktreeRoots(repo), withFiles);
  const seen = new Set<string>();
  const links: Link[] = [];
  let done = 0;
  for await (const batch of readBatches(repo, commits)) {
    const ids: string[] = [];
    for (const { record } of batch) {
      const id = entryIdOf(record);
      if (id === undefined || seen.has(id)) continue;
      seen.add(id);
      if (!isUnreadable(record) && record.kind === "link") links.push(record);
      else ids.push(id);
    }
    await plan.consider(ids);
    repo.reporter.progress("Choosing checkpoints", (done += batch.length), commits.length);
  }
  if (withFiles && !seen.has(withFiles)) await plan.consider([withFiles]);
  for (const address of [...plan.foreignAddresses].slice(0, MAX_NAMED)) {
    repo.reporter.warn(
      `checkpoints by <${truncate(oneLine(address), 100)}> were not saved in this clone, and stay behind`,
      "if that address is yours, add it with 'git config --add checkpoint.formerEmail <address>'",
    );
  }
  if (plan.earlierResponses > 0) {
    repo.reporter.warn(
      `--with-responses does not cover ${plural(plan.earlierResponses, "checkpoint")} shared earlier`,
      "to send one, give it again with 'git checkpoint amend <id> --response-file <file>'",
    );
  }
  for (const id of plan.perhapsSpooled.slice(0, MAX_NAMED)) {
    repo.reporter.warn(
      `the response of ${id} stays behind, since it may have come from an agent's spool`,
      `to send it, give it again with 'git checkpoint amend ${id} --response-file <file>'`,
    );
  }
  const going = plan.sent.map(({ record }) => record).filter(isEntry);
  const linked = (await planLinks(view, links, going)).map((link) => plan.copier.link(link));
  return { sent: [...plan.sent, ...linked], leftBehind: plan.leftBehind };
}

function isResponseIn(ref: string): (stored: Stored) => boolean {
  return ({ record, row }) => {
    const content = isEntry(record) ? record : record.kind === "amendment" ? record.changes : {};
    return row.ref === ref && content.responseInfo !== undefined;
  };
}

/** A private save in an agent's session can hold a spooled response with nothing to mark it. */
function mayBeSpooled({ original: { record }, amendments }: Provenance): boolean {
  const isReplaced = amendments.some((each) => !each.origin && each.record.changes.responseInfo);
  return !!record.private && !!record.agent && !!record.responseInfo && !isReplaced;
}

class Plan {
  readonly sent: Outgoing[] = [];
  readonly leftBehind: LeftBehind = { private: 0, bare: 0, foreign: 0, responses: 0 };
  readonly foreignAddresses = new Set<string>();
  /** Responses that were asked for, but whose entries the remote already has without them. */
  earlierResponses = 0;
  /** Entries whose responses were asked for, but may have come from a spool. */
  readonly perhapsSpooled: string[] = [];
  readonly copier: Copier;
  private readonly labels: SessionLabels;

  constructor(
    private readonly view: RemoteView,
    private readonly rules: SendRules,
    private readonly roots: readonly string[],
    private readonly withFiles: string | undefined,
  ) {
    this.copier = new Copier(view.log.repo, roots);
    this.labels = new SessionLabels(view.log);
  }

  async consider(ids: string[]): Promise<void> {
    const { log } = this.view;
    const [own, entries] = await Promise.all([
      ownRecordsOf(log, ids),
      log.list({ anyOf: ids.map(key.id), limit: Infinity }),
    ]);
    const recordsOf = groupBy(own, ({ record }) => entryIdOf(record));
    const shown = new Map(
      entries.filter((entry) => log.isOwn(entry)).map((entry) => [entry.id, entry]),
    );
    for (const id of ids) await this.considerOne(shown.get(id), recordsOf.get(id) ?? []);
  }

  /** `entry` is undefined when it was forgotten. `records` are all of the user's that concern it. */
  private async considerOne(entry: Entry | undefined, records: Stored[]): Promise<void> {
    const { log, live, tracking } = this.view;
    const onRemote = new Set(
      records.flatMap(({ record, row }) => (row.ref === live ? record.id : [])),
    );
    const wasShared = records.some(({ row }) => row.ref === live || row.ref === tracking);
    if (!entry) {
      // Of an entry that was forgotten before it left, not even the id goes.
      for (const { record } of wasShared ? records : []) {
        if (record.kind !== "tombstone" || onRemote.has(record.id)) continue;
        onRemote.add(record.id);
        this.add(this.copier.tombstone(record));
      }
      return;
    }
    const provenance = await log.provenance(entry);
    if (!provenance || (entry.sharedBy && !wasShared)) return;
    const { original, amendments } = provenance;
    // Whoever can write to the remote can forge a correction, so only ours can make a thing public.
    const local = applyAmendments(
      original.record,
      amendments.flatMap(({ record, origin }) => (origin ? [] : record)),
    );
    const isPrivate = !!entry.private || (!entry.sharedBy && !!local.private);
    let pending = amendments.map(({ record }) => record).filter(({ id }) => !onRemote.has(id));
    if (isPrivate) {
      if (!wasShared) return this.leaveBehind("private");
      pending = pending.filter(({ changes }) => changes.private);
      for (const amendment of pending)
        this.add(
          this.copier.amendment(amendment, { ...entry, private: true }, original.record, null),
        );
      return;
    }
    const isNew = !onRemote.has(entry.id);
    if (!wasShared && !this.isUsers(entry)) {
      this.foreignAddresses.add(entry.author.email);
      return this.leaveBehind("foreign");
    }
    const carrier = isNew ? entry : pending.findLast(({ changes }) => changes.responseInfo);
    const isAskedFor = this.rules.withResponses && !entry.responsePrivate && !local.responsePrivate;
    const isInDoubt = local.responsePrivate === undefined && mayBeSpooled(provenance);
    if (carrier && isAskedFor && isInDoubt) this.perhapsSpooled.push(entry.id);
    const mayGo = isAskedFor && !isInDoubt;
    const shareable = await this.labels.shareable(entry);
    const response = carrier && mayGo && entry.responseInfo ? await log.response(entry) : null;
    if (isNew) {
      const copy = this.copier.entry(shareable, original.record, response);
      const isRetitled = amendments.some(({ record }) => record.changes.title !== undefined);
      if (!wasShared && !isRetitled && entry.id !== this.withFiles && isBare(copy.record))
        return this.leaveBehind(entry.responseInfo ? "responses" : "bare");
      if (!this.add(copy)) return;
    }
    if (carrier && entry.responseInfo && !response) this.leaveBehind("responses");
    if (!carrier && mayGo && entry.responseInfo && !records.some(isResponseIn(live)))
      this.earlierResponses++;
    for (const amendment of pending) {
      const carried = amendment === carrier ? response : null;
      this.add(this.copier.amendment(amendment, shareable, original.record, carried));
    }
  }

  /** What was saved in this clone is the user's to push, whatever address git had at the time. */
  private isUsers({ author, imported, git }: Entry): boolean {
    if (this.rules.ownKeys.includes(authorKey(author.email))) return true;
    return !imported && this.roots.includes(git?.worktree ?? "");
  }

  private leaveBehind(reason: keyof LeftBehind): void {
    this.leftBehind[reason]++;
  }

  /** One record that is too large must not hold back the rest. */
  private add(outgoing: Outgoing): boolean {
    try {
      formatRecord(outgoing.record, MAX_SHARED_RECORD_BYTES);
    } catch (error) {
      const id = entryIdOf(outgoing.record);
      this.view.log.repo.reporter.warn(
        `cannot share ${id}: ${errorText(error)}`,
        `shorten it with 'git checkpoint amend ${id}', or hand it over with 'git checkpoint export'`,
      );
      return false;
    }
    this.sent.push(outgoing);
    return true;
  }
}
