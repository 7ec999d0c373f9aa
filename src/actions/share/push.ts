import { authorKey } from "../../entry/author-key.js";
import { writeChain } from "../../git/commit-chain.js";
import { moveRefs } from "../../git/refs.js";
import type { Repository } from "../../git/repository.js";
import { SHARED_REFS } from "../../log/refs.js";
import { toCommitDraft } from "../../log/stored.js";
import { NegativeAnswer, UserError } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import { backOff } from "../../support/time.js";
import { chainWithout } from "./chains.js";
import type { FilesReport } from "./files/choose.js";
import { FilesPush, type RemovedFiles } from "./files/send.js";
import { exclusively } from "./lock.js";
import { planOutgoing, type LeftBehind, type SendRules } from "./outgoing.js";
import { noteArrivals } from "./pull.js";
import { holdersOfPurged, purgePulledRefs, warnOfUnfinishedPurges } from "./purged.js";
import { commitsToConsider, rememberPush } from "./push-cache.js";
import { pinKey, pushingKey } from "./pushing-key.js";
import { viewRemote, type RemoteView } from "./remote-view.js";
import { chooseRemote, forPushing, trackingRef, type Remote } from "./remote.js";
import type { Outgoing } from "./shared-copy.js";
import { signChain } from "./signing.js";
import { clearTraces, noteRewrite } from "./traces.js";
import { RemoteError, Transport } from "./transport.js";
import { describeRefusal, refusedCommits, verifies } from "./verify.js";

export interface PushOptions {
  /** A remote's name or URL. By default `checkpoint.remote`, else `origin`. */
  remote?: string;
  dryRun?: boolean;
  /** Also sends the responses, redacted, of the entries that go in this push. */
  withResponses?: boolean;
  /** Also sends the uncommitted files of this branch's latest shareable checkpoint. */
  withFiles?: boolean;
  /** A file that would be withheld goes too if it is named here. Any other path narrows the choice. */
  paths?: readonly string[];
  /** Asked before files are sent, unless `confirmFirst` was. False cancels the whole push. */
  confirmFiles?: (plan: PushResult) => boolean | Promise<boolean>;
  /** Asked when the remote has nothing of the user's that this clone knows of. False cancels. */
  confirmFirst?: (plan: PushResult) => boolean | Promise<boolean>;
  /** Gives up after this long in all, and never prompts for a login. */
  withinMs?: number;
}

export interface PushResult {
  remote: string;
  ref: string;
  dryRun: boolean;
  /** Exactly what left, or in a dry run would. */
  sent: Outgoing[];
  /** The purged entries that were taken out of the remote's history. */
  purged: string[];
  /** Counted among what was saved since the last push. */
  leftBehind: LeftBehind;
  /** Present with `withFiles`, when there is a checkpoint to take them from. */
  files?: FilesReport;
  filesRemoved: RemovedFiles[];
  /** How many uncommitted files a push without `withFiles` leaves here. A hook does not count them. */
  uncommitted: number;
}

const MAX_RACES = 60;
// Another push that holds the remote's lock has not moved the ref yet, and looks like a refusal.
const MAX_REFUSALS = 3;
const MAX_IN_HOOK = 2000;

/** Appends redacted copies of the user's unshared entries to their ref on a remote. */
export async function pushCheckpoints(
  repo: Repository,
  options: PushOptions = {},
): Promise<PushResult> {
  const deadline = performance.now() + (options.withinMs ?? Infinity);
  const remote = forPushing(repo, chooseRemote(repo, options.remote));
  const push = new Push(repo, new Transport(repo, remote, deadline), options);
  return options.dryRun && repo.exists()
    ? push.run()
    : exclusively(repo, () => push.run(), push.inHook);
}

class Push {
  /** Whether someone is waiting for something else, such as their `git push`. */
  readonly inHook: boolean;
  private readonly key: string;
  private readonly remote: Remote;
  private readonly rules: SendRules;
  private readonly files: FilesPush;
  private isConfirmed = false;

  constructor(
    private readonly repo: Repository,
    private readonly transport: Transport,
    private readonly options: PushOptions,
  ) {
    this.inHook = repo.inHook || options.withinMs !== undefined;
    this.key = pushingKey(repo);
    this.remote = transport.remote;
    this.files = new FilesPush(repo, transport, this.key, this.inHook);
    const addresses = [repo.author().email, "", ...repo.config.all("checkpoint.formerEmail")];
    this.rules = {
      withResponses: !!options.withResponses,
      ownKeys: [this.key, ...addresses.map(authorKey)],
    };
  }

  async run(): Promise<PushResult> {
    const { withFiles, paths } = this.options;
    if (withFiles) await this.files.choose(paths);
    let tip = await this.remoteTip();
    for (let attempt = 0, refusals = 0; ; attempt++) {
      const view = await this.view(tip);
      const { result, removed } = await this.plan(view);
      if (result.dryRun) return result;
      await this.confirm(view, result);
      const to = await this.write(view, result, removed);
      try {
        if (to !== null && to !== tip)
          await this.transport.push([{ ref: result.ref, from: tip, to }]);
      } catch (error) {
        if (!(error instanceof RemoteError) || error.outcome === "final") throw error;
        await backOff(attempt, 100, 2000);
        // Hosts word a lost race in many ways, so we look at where the ref is now.
        const now = await this.remoteTip().catch(() => tip);
        if (now !== to) {
          refusals = now === tip ? refusals + 1 : 0;
          const maxRefusals = error.outcome === "rejected" ? MAX_REFUSALS : 0;
          if (refusals > maxRefusals || attempt === MAX_RACES) throw error;
          tip = now;
          continue;
        }
      }
      await this.updateTrackingRef(view, to, removed.size > 0);
      return { ...result, filesRemoved: await this.files.apply(result.filesRemoved) };
    }
  }

  private async remoteTip(): Promise<string | null> {
    const { tips, refs } = await this.transport.list();
    this.files.see(refs);
    return tips.get(this.key) ?? null;
  }

  private async view(tip: string | null): Promise<RemoteView> {
    const { repo, remote, key } = this;
    const ref = trackingRef(remote, key);
    const shared = SHARED_REFS + key;
    const held = await repo.objects.resolve(ref);
    if (tip && tip !== held) {
      await this.transport.fetch([shared]);
      if ((await repo.objects.read(tip, 0))?.type !== "commit") {
        throw new UserError(`'${shared}' on '${remote.label}' was replaced, or is not a log`, {
          hint: "try again; if that fails too, delete that ref and push to restore it",
        });
      }
      // A push takes in what our ref gained, and after a purge it would sign that as ours.
      const [refusal] = verifies(repo) ? await refusedCommits(repo, { ref, tip }, held) : [];
      if (refusal) {
        throw new UserError(`your ref on '${remote.label}' holds ${describeRefusal(refusal)}`, {
          hint: `if it is yours, trust its key; otherwise run 'git push <remote> :${shared}', and push again to restore the rest`,
        });
      }
    }
    return viewRemote(repo, remote, key, tip);
  }

  private async plan(view: RemoteView): Promise<{ result: PushResult; removed: Set<string> }> {
    const commits = await commitsToConsider(view, this.rules);
    if (this.inHook && commits.length > MAX_IN_HOOK) {
      throw new UserError("there are too many to go through now");
    }
    const holders = await holdersOfPurged(view.log);
    warnOfUnfinishedPurges(this.repo, holders);
    const removed = holders.filter(({ ref }) => ref === view.live);
    const outgoing = await planOutgoing(view, commits, this.rules, this.files.going);
    const counts = !this.inHook && !this.options.withFiles;
    const result = {
      remote: this.remote.label,
      ref: SHARED_REFS + this.key,
      dryRun: !!this.options.dryRun,
      ...outgoing,
      purged: unique(removed.map(({ tombstone }) => tombstone.target)),
      ...(await this.files.plan(view, outgoing.sent)),
      uncommitted: counts ? await this.files.countUnsent(view.log) : 0,
    };
    return { result, removed: new Set(removed.map(({ commit }) => commit)) };
  }

  private async confirm({ tip, trackedTip }: RemoteView, result: PushResult): Promise<void> {
    const { confirmFirst, confirmFiles } = this.options;
    const isFirst =
      (tip === null || trackedTip === null) && result.sent.length + result.purged.length > 0;
    const ask = (isFirst && confirmFirst) || (this.files.going && confirmFiles);
    if (!ask || this.isConfirmed) return;
    if (!(await ask(result))) throw new NegativeAnswer("nothing was pushed");
    this.isConfirmed = true;
  }

  /** Writes the commits to send, and returns where the remote's ref should be. */
  private async write(
    view: RemoteView,
    result: PushResult,
    removed: Set<string>,
  ): Promise<string | null> {
    const { repo } = this;
    const { tip, live } = view;
    if (result.sent.length === 0 && removed.size === 0) return tip;
    await pinKey(repo, this.key);
    const kept =
      tip && removed.size > 0
        ? await chainWithout(repo, { ref: live, tip }, removed)
        : { base: tip, tip };
    const to = await writeChain(repo, kept.tip, result.sent.map(toCommitDraft));
    return to && repo.config.boolean("checkpoint.sign", false)
      ? signChain(repo, kept.base, to, this.inHook)
      : to;
  }

  /** Brings our copy of the remote's ref up to date. */
  private async updateTrackingRef(
    view: RemoteView,
    to: string | null,
    purged: boolean,
  ): Promise<void> {
    const { repo } = this;
    const { tracking: ref, trackedTip } = view;
    const rewritten = purged || view.live !== ref;
    if (rewritten) noteRewrite(repo);
    if (to !== trackedTip) {
      await moveRefs(repo, "push", async (attempt) => [
        { ref, from: attempt === 0 ? trackedTip : await repo.objects.resolve(ref), to },
      ]);
    }
    rememberPush(view, this.rules, to);
    if (view.gained.length > 0 && !repo.inHook) await purgePulledRefs(repo);
    await clearTraces(repo);
    if (!rewritten) await noteArrivals(repo, view.gained);
  }
}
