import { createdTime } from "../../../entry/record.js";
import type { Entry } from "../../../entry/schema.js";
import { withQuarantine } from "../../../git/quarantine.js";
import type { Repository } from "../../../git/repository.js";
import { key } from "../../../log/keys.js";
import type { Log } from "../../../log/log.js";
import { UserError } from "../../../support/errors.js";
import { listCarried } from "../../../worktree/rescue/carried.js";
import type { RemoteView } from "../remote-view.js";
import type { Outgoing } from "../shared-copy.js";
import { signChain } from "../signing.js";
import { RemoteError, type Transport } from "../transport.js";
import { chooseFiles, type ChosenFiles, type FilesReport } from "./choose.js";
import { countUnsent, SAVE_FIRST } from "./gaps.js";
import { dropCarried, keepParcel } from "./keep.js";
import { writeParcel } from "./parcel.js";
import { entryOf, filesRefsIn, hasExpired, nameOfRef, type FilesRef } from "./refs.js";

/** Files of the user's that a push takes off the remote. */
export interface RemovedFiles {
  checkpoint: string;
  /** `withdrawn` is for a checkpoint that was forgotten or made private, and for purged content. */
  reason: "replaced" | "expired" | "withdrawn";
}

/** The part of a push that concerns files. Any push removes some, and only `choose` makes it send. */
export class FilesPush {
  private chosen: ChosenFiles | undefined;
  /** The user's refs on the remote. */
  private held: FilesRef[] = [];

  constructor(
    private readonly repo: Repository,
    private readonly transport: Transport,
    private readonly authorKey: string,
    private readonly inHook: boolean,
  ) {}

  async choose(paths?: readonly string[]): Promise<void> {
    this.chosen = await chooseFiles(this.repo, paths);
  }

  /** The id of the checkpoint whose files will be sent, if any will. */
  get going(): string | undefined {
    return this.chosen?.report.sent.length ? this.chosen.entry.id : undefined;
  }

  /** Takes note of the remote's refs. */
  see(refs: ReadonlyMap<string, string>): void {
    this.held = filesRefsIn(refs).filter(({ authorKey }) => authorKey === this.authorKey);
  }

  countUnsent(log: Log): Promise<number> {
    const ids = this.held.map(({ id }) => id);
    return countUnsent(log, ids);
  }

  /** `sent` are the records that go in the same push. */
  async plan(
    view: RemoteView,
    sent: readonly Outgoing[],
  ): Promise<{ files?: FilesReport; filesRemoved: RemovedFiles[] }> {
    const { going, chosen } = this;
    if (going) await this.requireShared(view, sent, going);
    const filesRemoved: RemovedFiles[] = [];
    for (const ref of this.held) {
      const reason = ref.id !== going && (await this.whyRemove(view.log, ref));
      if (reason) filesRemoved.push({ checkpoint: ref.id, reason });
    }
    return { ...(chosen && { files: chosen.report }), filesRemoved };
  }

  /** Returns what was removed. Files that are replaced go only once the new ones are there. */
  async apply(removals: RemovedFiles[]): Promise<RemovedFiles[]> {
    const early = await this.remove(removals.filter(({ reason }) => reason !== "replaced"));
    if (this.chosen && this.going) await this.send(this.chosen);
    const late = await this.remove(removals.filter(({ reason }) => reason === "replaced"));
    return [...early, ...late];
  }

  /** The user's other machine may have forgotten the checkpoint since this one last looked. */
  private async requireShared(
    { log, live }: RemoteView,
    sent: readonly Outgoing[],
    id: string,
  ): Promise<void> {
    const isThere =
      sent.some(({ record }) => record.id === id) ||
      [...log.records.rows({ keys: [key.id(id)] })].some(({ ref }) => ref === live);
    if (isThere && (await entryOf(log, { authorKey: this.authorKey, id }, log.ownKey))) return;
    throw new UserError(`checkpoint ${id} cannot be shared, so neither can its files`, {
      hint: SAVE_FIRST,
    });
  }

  private async whyRemove(log: Log, ref: FilesRef): Promise<RemovedFiles["reason"] | undefined> {
    // A later release's checkpoint is that release's to judge.
    if (log.index.unreadable.some(({ id }) => id === ref.id)) return undefined;
    const entry = await entryOf(log, ref, log.ownKey);
    const isPurged = listCarried(this.repo).some((row) => row.purged && row.commit === ref.commit);
    if (!entry || isPurged) return "withdrawn";
    if (hasExpired(this.repo, entry)) return "expired";
    return this.chosen && replaces(this.chosen.entry, entry) ? "replaced" : undefined;
  }

  private send({ entry, parcel }: ChosenFiles): Promise<void> {
    const { repo, transport, authorKey } = this;
    const { id } = entry;
    const from = this.held.find((ref) => ref.id === id)?.commit ?? null;
    return withQuarantine(repo, async (quarantined) => {
      const unsigned = await writeParcel(quarantined, entry, parcel);
      const commit = repo.config.boolean("checkpoint.sign", false)
        ? await signChain(quarantined, null, unsigned, false)
        : unsigned;
      const move = { ref: nameOfRef({ authorKey, id }), from, to: commit };
      if (from !== commit) await transport.through(quarantined).push([move]);
      await keepParcel(repo, transport.remote.name, { authorKey, id, commit }, parcel);
    });
  }

  /** A remote that refuses deletions must not stop every later push, so this only warns. */
  private async remove(removals: RemovedFiles[]): Promise<RemovedFiles[]> {
    const { repo, transport } = this;
    const ids = removals.map(({ checkpoint }) => checkpoint);
    const refs = this.held.filter(({ id }) => ids.includes(id));
    if (refs.length === 0) return [];
    let left: FilesRef[] = [];
    try {
      await transport.push(
        refs.map((ref) => ({ ref: nameOfRef(ref), from: ref.commit, to: null })),
      );
    } catch (error) {
      if (!(error instanceof RemoteError)) throw error;
      // The user's other machine may have just removed them, and git may have removed some.
      const now = error.outcome === "final" ? null : await transport.list().catch(() => null);
      left = refs.filter((ref) => !now || now.refs.has(nameOfRef(ref)));
      if (left.length > 0) {
        repo.reporter.warn(
          `the files of ${left.map(({ id }) => id).join(", ")} are still on the remote: ${error.message}`,
          `the next push tries again; or have ${left.map(nameOfRef).join(", ")} deleted there`,
        );
      }
    }
    const removed = removals.filter(({ checkpoint }) => !left.some(({ id }) => id === checkpoint));
    // Erasing our copy compacts the store, which a hook cannot wait for. The next pull does it.
    if (this.inHook) return removed;
    const names = refs.filter((ref) => !left.includes(ref)).map(nameOfRef);
    await dropCarried(
      repo,
      (row) => row.remote === transport.remote.name && names.includes(nameOfRef(row)),
    );
    return removed;
  }
}

/** A machine that has fallen behind must not take away the later work of the user's other one. */
function replaces(chosen: Entry, other: Entry): boolean {
  const isLater = !!other.sharedBy && createdTime(other) > createdTime(chosen);
  return !isLater && (chosen.git?.branch ?? null) === (other.git?.branch ?? null);
}
