import type { Entry } from "../../../entry/schema.js";
import { withQuarantine } from "../../../git/quarantine.js";
import type { Person, Repository } from "../../../git/repository.js";
import type { Log } from "../../../log/log.js";
import { UserError } from "../../../support/errors.js";
import { formatBytes } from "../../../support/text.js";
import { missingBase } from "../../../worktree/rescue/base-commit.js";
import { listCarried, type Carried } from "../../../worktree/rescue/carried.js";
import { rescueSettings } from "../../../worktree/rescue/settings.js";
import { pathOf } from "../../../worktree/rescue/work-tree.js";
import { RemoteError, type Transport } from "../transport.js";
import { signatureFault, verifies } from "../verify.js";
import { dropCarried, isWhole, keepParcel } from "./keep.js";
import { readParcel, sizeOf, type Parcel } from "./parcel.js";
import { entryOf, hasExpired, nameOfRef, type FilesRef } from "./refs.js";

/** Files that came from another clone. They wait in the rescue store for `restore`. */
export interface ArrivedFiles {
  checkpoint: string;
  /** These two are absent in a dry run of `import`. */
  author?: Person;
  branch?: string | null;
  paths: string[];
  /** What to run before `restore`, when HEAD lacks the commit that they build on. */
  first: string[];
}

/** Makes this clone's copies of a remote's files match what it holds now. No user's file changes. */
export async function pullFiles(
  log: Log,
  transport: Transport,
  refs: readonly FilesRef[],
): Promise<ArrivedFiles[]> {
  const { repo } = log;
  const remote = transport.remote.name;
  const live = new Map<FilesRef, Entry>();
  for (const ref of refs) {
    const entry = await entryOf(log, ref, log.ownKey);
    if (entry && !hasExpired(repo, entry)) live.set(ref, entry);
  }
  const isAt = (row: Carried, ref: FilesRef): boolean =>
    row.remote === remote && row.commit === ref.commit && nameOfRef(row) === nameOfRef(ref);
  await dropCarried(repo, (row) => {
    if (row.remote !== remote) return false;
    // The mark of a purge must outlast the files, until the remote has lost them too.
    if (row.purged) return !refs.some((ref) => isAt(row, ref));
    return ![...live.keys()].some((ref) => isAt(row, ref)) || !isWhole(repo, row);
  });
  const held = listCarried(repo);
  const wanted = [...live].filter(([ref]) => !held.some((row) => isAt(row, ref)));
  if (wanted.length === 0 || !mayKeep(repo)) return [];
  return withQuarantine(repo, async (quarantined) => {
    const arrived: ArrivedFiles[] = [];
    const names = wanted.map(([ref]) => nameOfRef(ref));
    try {
      await transport.through(quarantined).fetch(names);
    } catch (error) {
      // The checkpoints have arrived, and what is new in them is told only once.
      if (!(error instanceof RemoteError)) throw error;
      repo.reporter.warn(`uncommitted files were not pulled: ${error.message}`, "pull again");
      return arrived;
    }
    for (const [ref, entry] of wanted) {
      const parcel = await orWarn(repo, ref, async () => {
        await requireSignature(quarantined, ref);
        return admit(repo, quarantined, ref);
      });
      if (!parcel) continue;
      await keepParcel(repo, remote, ref, parcel);
      arrived.push(await describeArrival(repo, entry, parcel));
    }
    return arrived;
  });
}

export function mayKeep(repo: Repository): boolean {
  if (rescueSettings(repo).capture) return true;
  repo.reporter.warn(
    "uncommitted files were sent, but this clone is set to keep none",
    "see checkpoint.captureWorktree and checkpoint.rescueDays",
  );
  return false;
}

async function requireSignature(from: Repository, { authorKey, commit }: FilesRef): Promise<void> {
  const fault = verifies(from) && (await signatureFault(from, authorKey, commit));
  if (!fault) return;
  throw new UserError(`checkpoint.verify refused their commit, as ${fault}`, {
    hint: "trust its author's key, and have them set checkpoint.sign and push the files again",
  });
}

// The store drops its oldest copies when it is full, and others must not push out the user's own.
const SHARE_OF_STORE = 1 / 4;

/** Reads and checks the files in a ref of another repository. */
export async function admit(repo: Repository, from: Repository, ref: FilesRef): Promise<Parcel> {
  const parcel = await readParcel(repo, from, ref);
  const room = rescueSettings(repo).maxTotal * SHARE_OF_STORE;
  const others = listCarried(repo).filter(({ id }) => id !== ref.id);
  if (others.reduce((total, { bytes }) => total + bytes, sizeOf(parcel)) <= room) return parcel;
  throw new UserError(`files from other clones may take only ${formatBytes(room)} here`, {
    hint: "raise checkpoint.rescueMaxTotal, of which that is a quarter",
  });
}

/** Files that cannot be taken cost neither their checkpoint nor anyone else's files. */
export async function orWarn(
  repo: Repository,
  { id }: FilesRef,
  read: () => Promise<Parcel>,
): Promise<Parcel | undefined> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    repo.reporter.warn(`skipped the files of ${id}: ${error.message}`, error.hint);
    return undefined;
  }
}

export async function describeArrival(
  repo: Repository,
  entry: Entry,
  { files }: Parcel,
): Promise<ArrivedFiles> {
  return {
    checkpoint: entry.id,
    author: entry.author,
    branch: entry.git?.branch ?? null,
    paths: files.map(({ name }) => pathOf(name)),
    first: (await missingBase(repo, entry))?.commands ?? [],
  };
}
