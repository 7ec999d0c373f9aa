import type { Stats } from "node:fs";
import { orElse } from "../../../agents/folders.js";
import { createdTime } from "../../../entry/record.js";
import type { Entry } from "../../../entry/schema.js";
import type { Repository } from "../../../git/repository.js";
import type { Version } from "../../../git/status.js";
import { defined } from "../../../support/json.js";
import { groupBy } from "../../../support/lists.js";
import type { Present } from "../../../worktree/present.js";
import { CommitFiles } from "../../../worktree/rescue/commit-files.js";
import { dirtyFiles, type DirtyFile } from "../../../worktree/rescue/dirty.js";
import { Filters } from "../../../worktree/rescue/filters.js";
import type { HashCache } from "../../../worktree/rescue/hash-cache.js";
import { markOfUnread } from "../../../worktree/rescue/marks.js";
import { rescueSettings } from "../../../worktree/rescue/settings.js";
import { RescueStore } from "../../../worktree/rescue/store.js";
import {
  isFileOrLink,
  isSafeName,
  pathOf,
  versionOf,
  WorkTree,
} from "../../../worktree/rescue/work-tree.js";
import { committedSince } from "./committed.js";
import { savedWork, type KnownFile } from "./saved-work.js";
import { lookForRewinds, lookInStashes } from "./set-aside.js";
import type { FileDrift, JudgedFile } from "./verdict.js";

const MAX_RENAME_CANDIDATES = 200;

/** Judges the files that were dirty at checkpoints against one work tree and its history. */
export class FileJudge {
  readonly dirty: Map<string, DirtyFile>;
  private readonly repo: Repository;
  private readonly tree: WorkTree;
  private readonly store: RescueStore;
  private readonly cache: HashCache;
  private readonly atHead: CommitFiles;

  constructor(private readonly present: Present) {
    const { repo, status } = present;
    this.repo = repo;
    this.dirty = dirtyFiles(status.items);
    this.tree = new WorkTree(repo);
    this.store = new RescueStore(repo);
    this.cache = this.store.hashes;
    this.atHead = new CommitFiles(repo, status.head);
  }

  async judge(entry: Entry): Promise<FileDrift[]> {
    const atSave = new CommitFiles(this.repo, entry.git?.head ?? null);
    const files = savedWork(this.repo, this.store, entry);
    const known = new Set(files.map(({ name }) => name));
    const filters = new Filters(this.repo, [...known].filter(isSafeName));
    const judged = await Promise.all(
      files.map((file) => this.byDisk(file, entry, atSave, filters)),
    );
    await this.lookInCommits(entry, judged, known);
    this.lookForMoves(judged, known);
    await lookForRewinds(this.store, entry, judged);
    await lookInStashes(this.present, entry, judged, this.tree);
    const drifts = judged.map(
      ({ file, state, inferred, staged, stash, stashed, rewound }): FileDrift => {
        const wanted = staged ? file.staged : file.work;
        return defined({
          path: pathOf(file.name),
          state,
          restorable: file.kept && (!wanted || this.store.has(wanted.oid)),
          inferred: file.work === undefined || inferred,
          staged,
          stash,
          stashed,
          rewound,
        });
      },
    );
    return drifts.sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  private async byDisk(
    file: KnownFile,
    entry: Entry,
    atSave: CommitFiles,
    filters: Filters,
  ): Promise<JudgedFile> {
    const { name, work, staged } = file;
    const found = this.statOf(name);
    const stat = isFileOrLink(found) ? found : null;
    const now = this.dirty.get(name);
    const [base, head] = await Promise.all([
      file.base === undefined ? atSave.get(name) : file.base,
      now ? now.base : this.atHead.get(name),
    ]);
    const isCommitted = !now && !this.tree.same(head, base);
    // A file that git ignores is neither dirty nor committed.
    const isClean = !now && (head !== null || !stat);
    if (work === undefined) {
      // A submodule's work is its own, and never lost with ours.
      if (found?.isDirectory()) {
        const state = now ? "unchanged" : isCommitted ? "committed" : "changed";
        return { file, forms: [], state };
      }
      const untouched = stat && isUntouched(stat, file, entry);
      const left = isClean || !stat ? "lost" : untouched ? "unchanged" : "changed";
      return { file, forms: [], isOpaque: true, state: isCommitted && stat ? "committed" : left };
    }
    const disk = stat && this.identify(name, stat, file);
    const isOnDisk = disk !== undefined && this.tree.same(disk, work);
    if (isOnDisk && isCommitted && isClean) return { file, forms: [], state: "committed" };
    const leftIndex =
      staged !== undefined && (now?.staged === undefined || !this.tree.same(now.staged, staged));
    if (isOnDisk && !leftIndex) return { file, forms: [], state: "unchanged" };
    const stored = await this.formsOf(file.name, work, filters);
    const forms = stored ?? [work];
    if (leftIndex && staged && !this.tree.same(staged, base) && this.among(forms, base)) {
      return { file: { ...file, base }, forms: [staged], state: "lost", staged: true };
    }
    if (isOnDisk) return { file, forms, state: "unchanged" };
    if (this.among(forms, head) && !this.tree.same(head, base)) {
      return { file, forms, state: "committed" };
    }
    const atBase = isClean ? !isCommitted : disk !== undefined && this.tree.same(disk, base);
    const state = !stat || atBase ? "lost" : "changed";
    return { file: { ...file, base }, forms, isOpaque: !stored, state };
  }

  private async lookInCommits(
    entry: Entry,
    judged: JudgedFile[],
    known: Set<string>,
  ): Promise<void> {
    const open = judged.filter(({ state }) => state === "lost" || state === "changed");
    if (open.length === 0) return;
    const names = open.map(({ file }) => file.name);
    // Work that seems lost may have been committed on another branch, or under another name.
    const widely = open.some(({ state }) => state === "lost");
    const [onItsLine, anywhere] = await committedSince(this.present, entry, names, widely);
    const byName = groupBy([...onItsLine, ...anywhere], ({ name }) => name);
    // Another of the checkpoint's files may merely have had the same content.
    const renamed = anywhere.filter(({ name }) => !known.has(name));
    const contents = new Set(renamed.map(({ version }) => version?.oid.slice(0, 12)));
    const touched = new Set(onItsLine.flatMap(({ name, version }) => (version ? name : [])));
    for (const each of open) {
      const versions = byName.get(each.file.name) ?? [];
      const underItsName = versions.some(({ version }) => this.among(each.forms, version));
      const ids = each.state === "lost" ? this.distinctiveIds(each) : [];
      if (underItsName || ids.some((id) => contents.has(id))) each.state = "committed";
      else if (each.isOpaque && each.state === "lost" && touched.has(each.file.name)) {
        Object.assign(each, { state: "committed", inferred: true });
      }
    }
  }

  /** Work that was only moved to another name is still on disk. */
  private lookForMoves(judged: JudgedFile[], known: Set<string>): void {
    const gone = judged.filter(
      (each) => each.state === "lost" && this.distinctiveIds(each).length > 0,
    );
    if (gone.length === 0) return;
    const bySize = groupBy(gone, ({ file }) => file.work?.size);
    const others = [...this.dirty.keys()].filter((name) => !known.has(name));
    for (const name of others.slice(0, MAX_RENAME_CANDIDATES)) {
      const stat = this.statOf(name);
      for (const each of (stat && bySize.get(stat.size)) ?? []) {
        if (this.identify(name, stat as Stats, each.file)?.oid === each.file.work?.oid) {
          each.state = "changed";
        }
      }
    }
  }

  /** Ids that only this work would have: not an empty file's, nor that of a change of mode alone. */
  private distinctiveIds({ file, forms }: JudgedFile): string[] {
    const ids = file.work?.size === 0 ? [] : forms.flatMap((form) => form?.oid.slice(0, 12) ?? []);
    return ids.some((id) => file.base?.oid.startsWith(id)) ? [] : ids;
  }

  /** Git may commit other bytes than a file has on disk. Null when they cannot be worked out. */
  private async formsOf(
    name: string,
    work: Version | null,
    filters: Filters,
  ): Promise<(Version | null)[] | null> {
    if (!work) return [null];
    const content = await this.store.read(work.oid);
    if (content) return filters.storedForms(name, { version: work, content });
    return (await filters.converts(name)) ? null : [work];
  }

  private among(forms: (Version | null)[], version: Version | null): boolean {
    return forms.some((form) => this.tree.same(form, version));
  }

  private statOf(name: string): Stats | null {
    return orElse(null, () => this.tree.stat(name));
  }

  /** Undefined for a file that cannot be read, or is too large to be what was saved. */
  private identify(name: string, stat: Stats, { work }: KnownFile): Version | undefined {
    const known = this.cache.idOf(stat);
    if (known) return versionOf(stat, known);
    if (stat.size > Math.max(work?.size ?? 0, rescueSettings(this.repo).maxFileSize)) return;
    return orElse(undefined, () => this.tree.read(name, stat)?.version);
  }
}

function isUntouched(stat: Stats, { mark }: KnownFile, entry: Entry): boolean {
  // An entry's time is cut to the second.
  return mark ? mark === markOfUnread(stat) : stat.mtimeMs < createdTime(entry) + 1000;
}
