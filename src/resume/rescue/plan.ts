import { readdirSync } from "node:fs";
import { describePath } from "../../entry/describe.js";
import type { Repository } from "../../git/repository.js";
import type { Version } from "../../git/status.js";
import { cannot } from "../../support/errors.js";
import { isSafeName } from "../drift/saved-work.js";
import { CommitFiles } from "./commit-files.js";
import { readContent } from "./content.js";
import { hasCrlf, withLf } from "./line-ends.js";
import type { DiskVersion, SavedFile } from "./manifest.js";
import { mergeWork } from "./merge.js";
import type { Selected, Selection } from "./select.js";
import { blobId, RescueStore } from "./store.js";
import { MODE, pathOf, WorkTree, type DiskFile } from "./work-tree.js";

/** What a restore does about one path. */
export interface Step {
  name: string;
  action: "write" | "delete" | "unchanged" | "skip";
  /** What is there now. */
  current: DiskFile | null;
  /** What is to be written. */
  target?: DiskFile;
  /** The file at HEAD. */
  head: Version | null;
  note?: string;
}

export interface PlanOptions extends Selection {
  /** Writes the saved bytes even where commits have changed the file since. */
  force?: boolean;
}

type Outcome = Pick<Step, "action" | "target" | "note">;

const skip = (note: string): Outcome => ({ action: "skip", note });
const EDITED = "its saved work is committed, so the later edits stay; name it to overwrite them";
const CONFLICT = "commits since have changed it, and the changes conflict; --force overwrites them";

/** Decides everything before anything is written. */
export async function planRestore(selected: Selected, options: PlanOptions): Promise<Step[]> {
  const planner = new Planner(selected, options);
  const steps: Step[] = [];
  for (const file of selected.files) steps.push(await planner.stepFor(file));
  const deleted = new Set(steps.flatMap(({ action, name }) => (action === "delete" ? name : [])));
  return steps.map((step) => {
    const obstacle = step.action === "write" && planner.obstacleTo(step.name, deleted);
    return obstacle ? { ...step, ...skip(obstacle) } : step;
  });
}

class Planner {
  private readonly repo: Repository;
  private readonly tree: WorkTree;
  private readonly store: RescueStore;
  private readonly atHead: CommitFiles;

  constructor(
    selected: Selected,
    private readonly options: PlanOptions,
  ) {
    this.repo = selected.present.repo;
    this.tree = new WorkTree(this.repo);
    this.store = new RescueStore(this.repo);
    this.atHead = new CommitFiles(this.repo, selected.present.status.head);
  }

  async stepFor(file: SavedFile): Promise<Step> {
    const { name } = file;
    if (!isSafeName(name)) {
      return { name, current: null, head: null, ...skip("it is not a path inside the work tree") };
    }
    const [current, head] = [this.readCurrent(name), await this.atHead.get(name)];
    return { name, current, head, ...(await this.decide(file, current, head)) };
  }

  /** Why a file cannot be put at a path, once the files in `deleted` are gone. */
  obstacleTo(name: string, deleted: ReadonlySet<string>): string | undefined {
    const above = this.tree.obstacleAbove(name);
    if (above !== null && !deleted.has(above)) {
      const kind = this.tree.stat(above)?.isSymbolicLink() ? "a symbolic link" : "a file";
      return `${describePath(pathOf(above))} is now ${kind}, not a folder; move it away first`;
    }
    const stat = this.tree.stat(name);
    if (!stat || stat.isFile() || stat.isSymbolicLink()) return undefined;
    if (stat.isDirectory() && this.emptiedBy(name, deleted)) return undefined;
    return `a ${stat.isDirectory() ? "folder" : "special file"} is in its place; move it away first`;
  }

  private emptiedBy(folder: string, deleted: ReadonlySet<string>): boolean {
    return readdirSync(this.tree.locate(folder), "latin1").every((child) => {
      const name = `${folder}/${child}`;
      return this.tree.stat(name)?.isDirectory()
        ? this.emptiedBy(name, deleted)
        : deleted.has(name);
    });
  }

  private async decide(
    file: SavedFile,
    current: DiskFile | null,
    head: Version | null,
  ): Promise<Outcome> {
    const saved: DiskVersion | null = this.options.staged ? (file.staged ?? null) : file.work;
    if (this.isInPlace(current, saved)) return { action: "unchanged" };
    const target = saved && (await this.load(file, saved));
    if (target === undefined) return skip("its content has expired, was purged or is damaged");
    const outcome = (wanted: DiskFile | null, note?: string): Outcome => {
      if (this.isInPlace(current, wanted && wanted.version)) return { action: "unchanged", note };
      return wanted ? { action: "write", target: wanted, note } : { action: "delete", note };
    };
    if (this.tree.same(head, file.base)) return outcome(target);
    if (this.isCommittedAs(target, head)) {
      const { name, paths = [], force } = this.options;
      const isAskedFor = name !== undefined || paths.length > 0 || force;
      const isEdited = current && !this.isCommittedAs(current, head);
      return isEdited && !isAskedFor ? { action: "unchanged", note: EDITED } : outcome(target);
    }
    if (this.options.force) return outcome(target, "overwriting what commits have changed since");
    const merged = target && (await this.merge(file.base, head, target));
    return merged ? outcome(merged, "merged with the commits since") : skip(CONFLICT);
  }

  private async load(file: SavedFile, saved: DiskVersion): Promise<DiskFile | undefined> {
    const content = await readContent(this.repo, this.store, saved.oid);
    if (!content) return undefined;
    if (!this.options.staged || saved.mode === MODE.link) return { version: saved, content };
    // The index holds a file before git's conversions, as of line ends, for the work tree.
    const path = `--path=${pathOf(file.name)}`;
    const converted = await this.repo.tryGit(["cat-file", "--filters", path, saved.oid]);
    const onDisk = file.work && this.store.read(file.work.oid);
    const sameButLineEnds = onDisk && withLf(onDisk).equals(content);
    const bytes = sameButLineEnds ? onDisk : converted.status === 0 ? converted.stdout : content;
    const permissions = file.work?.mode === saved.mode ? file.work.permissions : undefined;
    return this.fileOf({ ...saved, permissions }, bytes);
  }

  private async merge(
    base: Version | null,
    head: Version | null,
    work: DiskFile,
  ): Promise<DiskFile | null> {
    const modes = [base?.mode, head?.mode, work.version.mode];
    const regular = modes.every((mode) => mode === MODE.file || mode === MODE.executable);
    if (!base || !head || !regular) return null;
    const [old, committed] = await Promise.all(
      [base, head].map(({ oid }) => readContent(this.repo, this.store, oid)),
    );
    if (!old || !committed) return null;
    const content =
      base.oid === head.oid
        ? work.content
        : await mergeWork(this.repo, old, committed, work.content);
    const takesMode = work.version.mode === base.mode && head.mode !== base.mode;
    return content && this.fileOf(takesMode ? head : work.version, content);
  }

  private fileOf(like: DiskVersion, content: Buffer): DiskFile {
    return { version: { ...like, oid: blobId(this.repo, content) }, content };
  }

  /** Writing what HEAD has can revert no commit. */
  private isCommittedAs(target: DiskFile | null, head: Version | null): boolean {
    if (this.tree.same(target && target.version, head)) return true;
    if (!target || !hasCrlf(target.content)) return false;
    return this.tree.same(this.fileOf(target.version, withLf(target.content)).version, head);
  }

  private isInPlace(current: DiskFile | null, wanted: DiskVersion | null): boolean {
    const permissions = wanted?.permissions ?? current?.version.permissions;
    const same = this.tree.same(current && current.version, wanted);
    return same && permissions === current?.version.permissions;
  }

  private readCurrent(name: string): DiskFile | null {
    try {
      return this.tree.read(name);
    } catch (error) {
      throw cannot(`checkpoint '${pathOf(name)}' before overwriting it`, error);
    }
  }
}
