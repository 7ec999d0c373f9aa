import { mergeFile } from "../../git/merge-file.js";
import { blobId } from "../../git/object-format.js";
import type { Repository } from "../../git/repository.js";
import type { Version } from "../../git/status.js";
import { CommitFiles } from "../../worktree/rescue/commit-files.js";
import { Filters, isLfsPointer } from "../../worktree/rescue/filters.js";
import { hasCrlf, isBinary, withCrlf } from "../../worktree/rescue/line-ends.js";
import type { DiskVersion, SavedFile } from "../../worktree/rescue/manifest.js";
import { RescueStore } from "../../worktree/rescue/store.js";
import { isSafeName, MODE, type WorkTree, type DiskFile } from "../../worktree/rescue/work-tree.js";
import { CurrentFiles, isUnread } from "./current.js";
import { withoutObstructed } from "./obstacles.js";
import type { Selected, Selection } from "./select.js";
import { GONE, skip, UNSAFE, type Outcome, type Step } from "./step.js";

export interface PlanOptions extends Selection {
  /** Writes the saved bytes even where commits have changed the file since. */
  force?: boolean;
}

const EDITED = "its saved work is committed, so the later edits stay; name it to overwrite them";
const NEWER = "its newer edits are replaced, and the undo checkpoint keeps them";
const UNFILTERED = "its smudge filter did not give its content; check that git can check it out";
const CONFLICT = "commits since have changed it, and the changes conflict; --force overwrites them";

/** Decides everything before anything is written. */
export async function planRestore(selected: Selected, options: PlanOptions): Promise<Step[]> {
  const planner = new Planner(selected, options);
  const steps: Step[] = [];
  for (const file of selected.files) steps.push(await planner.stepFor(file));
  return withoutObstructed(selected.present, steps);
}

class Planner {
  private readonly repo: Repository;
  private readonly tree: WorkTree;
  private readonly store: RescueStore;
  private readonly atHead: CommitFiles;
  private readonly onDisk: CurrentFiles;
  private readonly filters: Filters;
  /** False for a bare restore, which leaves alone later edits of work that was committed. */
  private readonly isAskedFor: boolean;

  constructor(
    { present, files }: Selected,
    private readonly options: PlanOptions,
  ) {
    const { repo, status } = present;
    const names = files.map(({ name }) => name).filter(isSafeName);
    this.repo = repo;
    this.onDisk = new CurrentFiles(present, names);
    this.tree = this.onDisk.tree;
    this.store = new RescueStore(repo);
    this.atHead = new CommitFiles(repo, status.head);
    this.filters = new Filters(repo, names);
    this.isAskedFor = options.name !== undefined || !!options.paths?.length || !!options.force;
  }

  async stepFor(file: SavedFile): Promise<Step> {
    const { name } = file;
    if (!isSafeName(name)) return { name, current: null, head: null, ...skip(UNSAFE) };
    const head = await this.atHead.get(name);
    const current = this.onDisk.read(name, head, file.work?.size);
    return { name, current, head, ...(await this.decide(file, current, head)) };
  }

  private async decide(
    file: SavedFile,
    current: DiskFile | null,
    head: Version | null,
  ): Promise<Outcome> {
    const saved: DiskVersion | null = this.options.staged ? (file.staged ?? null) : file.work;
    if (this.onDisk.isInPlace(current, saved)) return { action: "unchanged" };
    const target = saved && (await this.load(file, saved));
    if (typeof target === "string") return skip(target);
    const isEdited = !!current && (await this.hasNewerEdits(file, current, head));
    const outcome = (wanted: DiskFile | null, ...notes: string[]): Outcome => {
      const isInPlace = this.onDisk.isInPlace(current, wanted && wanted.version);
      if (isEdited && !isInPlace) notes.push(NEWER);
      const note = notes.join("; ") || undefined;
      if (isInPlace) return { action: "unchanged", note };
      return wanted ? { action: "write", target: wanted, note } : { action: "delete", note };
    };
    if (this.tree.same(head, file.base)) return outcome(target);
    // Writing what HEAD has can revert no commit.
    if (await this.filters.isStoredAs(file.name, target, [head])) {
      return isEdited && !this.isAskedFor ? { action: "unchanged", note: EDITED } : outcome(target);
    }
    if (this.options.force) return outcome(target, "overwriting what commits have changed since");
    const merged = target ? await this.merge(file, head, target) : CONFLICT;
    return typeof merged === "string"
      ? skip(merged)
      : outcome(merged, "merged with the commits since");
  }

  /** Whether a file has content that is neither committed nor one of the checkpoint's versions. */
  private async hasNewerEdits(
    { name, work, staged, base }: SavedFile,
    current: DiskFile,
    head: Version | null,
  ): Promise<boolean> {
    if (this.onDisk.isCommitted(name, head)) return false;
    if (isUnread(current)) return true;
    // A change of mode alone is no edit.
    const { mode } = current.version;
    const known = [work, staged, base, head].flatMap((each) => (each ? { ...each, mode } : []));
    return !(await this.filters.isStoredAs(name, current, known));
  }

  /** A saved version as it goes on disk, or the reason why it cannot. */
  private async load(file: SavedFile, saved: DiskVersion): Promise<DiskFile | string> {
    const content = await this.store.readBlob(saved.oid);
    if (!content) return GONE;
    if (!this.options.staged || saved.mode === MODE.link) return { version: saved, content };
    const { name, work } = file;
    const onDisk = work && (await this.store.read(work.oid));
    // A filter need not give back all that it was given, so the file that was staged is preferred.
    const wasStaged =
      onDisk && (await this.filters.isStoredAs(name, { version: work, content: onDisk }, [saved]));
    const bytes = wasStaged ? onDisk : await this.filters.smudge(name, content);
    const permissions = work?.mode === saved.mode ? work.permissions : undefined;
    return bytes ? this.fileOf({ ...saved, permissions }, bytes) : UNFILTERED;
  }

  /** The work with what commits have changed since, or the reason why they do not merge. */
  private async merge(
    { name, base }: SavedFile,
    head: Version | null,
    work: DiskFile,
  ): Promise<DiskFile | string> {
    const modes = [base?.mode, head?.mode, work.version.mode];
    const regular = modes.every((mode) => mode === MODE.file || mode === MODE.executable);
    if (!base || !head || !regular) return CONFLICT;
    const takesMode = work.version.mode === base.mode && head.mode !== base.mode;
    const like = takesMode ? head : work.version;
    if (base.oid === head.oid) return this.fileOf(like, work.content);
    const sides: Buffer[] = [];
    for (const { oid } of [base, head]) {
      const blob = await this.store.readBlob(oid);
      // Git does not merge LFS files either, and their content may need a download.
      if (!blob || isLfsPointer(blob)) return CONFLICT;
      const side = (await this.filters.converts(name))
        ? await this.filters.smudge(name, blob)
        : blob;
      if (!side) return UNFILTERED;
      sides.push(side);
    }
    const [before, committed] = sides as [Buffer, Buffer];
    const ours = work.content;
    if ([before, committed, ours].some(isBinary)) return CONFLICT;
    const asOnDisk = hasCrlf(ours) && !hasCrlf(before) ? withCrlf : (same: Buffer) => same;
    const content = await mergeFile(this.repo, {
      ours,
      base: asOnDisk(before),
      theirs: asOnDisk(committed),
    });
    return content ? this.fileOf(like, content) : CONFLICT;
  }

  private fileOf(like: DiskVersion, content: Buffer): DiskFile {
    return { version: { ...like, oid: blobId(this.repo, content) }, content };
  }
}
