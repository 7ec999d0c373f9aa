import type { Stats } from "node:fs";
import type { Rescue, Skipped } from "../../entry/fields/resume.js";
import type { Repository } from "../../git/repository.js";
import type { StatusItem } from "../../git/status.js";
import type { StatusLines } from "../../git/status-lines.js";
import { errorText } from "../../support/errors.js";
import { defined } from "../../support/json.js";
import { chunksOf } from "../../support/lists.js";
import type { RenderedFiles } from "../rendered.js";
import { dirtyFiles, isNested, withoutLargeFolders, type DirtyFile } from "./dirty.js";
import type { HashCache } from "./hash-cache.js";
import { keepList, type DiskVersion, type SavedFile } from "./manifest.js";
import { markOf, markOfUnread, MAX_MARKS } from "./marks.js";
import { rescueSettings, type RescueSettings } from "./settings.js";
import { describeSkipped } from "./skipped.js";
import { RescueStore } from "./store.js";
import { isFileOrLink, nameOf, pathOf, versionOf, WorkTree } from "./work-tree.js";

const MAX_NAMED = 20;
const CAPTURE_IS_OFF = "capture was turned off";

/** Stores the files of some status lines, within the caps. `listed` are the lines to give marks. */
export async function keepFiles(
  repo: Repository,
  items: StatusLines,
  listed: StatusLines,
  rendered: RenderedFiles,
): Promise<Rescue | undefined> {
  const settings = rescueSettings(repo);
  const keeper = new Keeper(repo, settings);
  const [rest, largeFolders] = withoutLargeFolders(items, settings.maxFiles);
  const work = await withoutRendered(repo, rest, rendered);
  if (work.length + largeFolders.length === 0) return undefined;
  const own = work.filter((item) => !isNested(item));
  const maxFiles = settings.capture ? settings.maxFiles : MAX_MARKS;
  const dirty = [...dirtyFiles(own.slice(0, maxFiles)).values()];
  const { manifest, files } = await keeper.keep(dirty);
  const marks = listed
    .slice(0, MAX_MARKS)
    .map(({ path, pathBytes }) => keeper.marks.get(nameOf(path, pathBytes)) ?? "");
  while (marks.at(-1) === "") marks.pop();
  if (!settings.capture) return { unavailable: CAPTURE_IS_OFF, marks };
  const skipped: Skipped[] = [
    ...largeFolders,
    ...keeper.skipped,
    ...work.filter(isNested).map(({ path }) => ({ path, reason: "another repository" })),
    ...own.slice(maxFiles).map(({ path }) => ({ path, reason: "past checkpoint.rescueMaxFiles" })),
  ];
  const kept = defined({ manifest, files: files.length, marks });
  if (skipped.length === 0) return kept;
  const skippedFiles = skipped.reduce((total, each) => total + (each.files ?? 1), 0);
  const rescue = { ...kept, skipped: skipped.slice(0, MAX_NAMED), skippedFiles };
  repo.reporter.warn(
    `not kept for rescue: ${describeSkipped(rescue)}`,
    "commit or ignore them, or see 'git checkpoint restore -h' for the caps",
  );
  return rescue;
}

/** A render can make its files again, unless a person has written in them. */
export async function withoutRendered(
  repo: Repository,
  items: StatusItem[],
  rendered: RenderedFiles,
): Promise<StatusItem[]> {
  const ours = new Set(items.filter(({ path }) => rendered.owns(path)));
  if (ours.size === 0) return items;
  const { isHandWritten } = await import("./hand-written.js");
  for (const item of ours) if (await isHandWritten(repo, item, rendered)) ours.delete(item);
  return items.filter((item) => !ours.has(item));
}

class Keeper {
  readonly skipped: Skipped[] = [];
  readonly marks = new Map<string, string>();
  private readonly store: RescueStore;
  private readonly cache: HashCache;
  private readonly tree: WorkTree;
  private room = 0;

  constructor(
    private readonly repo: Repository,
    private readonly settings: RescueSettings,
  ) {
    this.store = new RescueStore(repo);
    this.cache = this.store.hashes;
    this.tree = new WorkTree(repo);
  }

  /** Makes it all durable. There is no manifest when nothing could be kept. */
  async keep(dirty: DirtyFile[]): Promise<{ manifest?: string; files: SavedFile[] }> {
    let files = await this.readWork(dirty);
    if (!this.settings.capture || files.length === 0) return { files };
    let attempts = 0;
    const manifest = await keepList(this.store, async () => {
      if (attempts++ > 0) files = await this.readWork(dirty);
      await this.addVersionsFromGit(files);
      return files;
    });
    this.cache.save();
    return { manifest, files };
  }

  /** The smallest go first, so that a few large files cannot crowd out the source. */
  private async readWork(dirty: DirtyFile[]): Promise<SavedFile[]> {
    this.room = this.settings.maxSize;
    this.skipped.length = 0;
    const found = dirty.flatMap((file) =>
      this.orSkip(file.name, () => [{ file, stat: this.tree.stat(file.name) }]),
    );
    const files: SavedFile[] = [];
    for (const { file, stat } of found.sort((a, b) => (a.stat?.size ?? 0) - (b.stat?.size ?? 0))) {
      const versions = isFileOrLink(stat) ? this.readWithinCaps(file.name, stat) : [null];
      for (const work of versions) {
        this.marks.set(file.name, markOf(work));
        files.push({ ...file, work });
      }
      await this.store.flushIfFull();
    }
    return files.sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  private async addVersionsFromGit(files: SavedFile[]): Promise<void> {
    const lacking = await this.copyBlobs(files.flatMap(({ staged }) => staged?.oid ?? []));
    for (const { name, staged } of files) {
      if (staged && lacking.has(staged.oid)) this.skip(name, "its staged version, past the caps");
    }
    // A base that does not fit is no loss of work: it is committed.
    await this.copyBlobs(files.flatMap(({ base }) => base?.oid ?? []));
  }

  private readWithinCaps(name: string, stat: Stats): DiskVersion[] {
    const { maxFileSize, capture } = this.settings;
    this.marks.set(name, markOfUnread(stat));
    if (stat.size > maxFileSize) return this.skip(name, "past checkpoint.rescueMaxFileSize");
    if (stat.size > this.room) return this.skip(name, "past checkpoint.rescueMaxSize");
    this.room -= stat.size;
    const known = this.cache.idOf(stat);
    if (known && (!capture || this.store.reuse(known))) return [versionOf(stat, known)];
    return this.orSkip(name, () => {
      const read = this.tree.read(name, stat);
      if (!read) return [];
      if (capture) this.store.put(read.version.oid, read.content);
      this.cache.rememberId(stat, read.version.oid);
      return [read.version];
    });
  }

  /** Copies blobs from git's store to ours. Returns those that are missing or do not fit. */
  private async copyBlobs(oids: string[]): Promise<Set<string>> {
    const { maxFileSize } = this.settings;
    const lacking = new Set(oids.filter((oid) => !this.store.reuse(oid)));
    const wanted = [...lacking].filter((oid) => !(this.cache.sizeOf(oid) > maxFileSize));
    for (const batch of chunksOf(wanted, 16)) {
      if (this.room <= 0) break;
      const blobs = await Promise.all(batch.map((oid) => this.repo.objects.read(oid, maxFileSize)));
      for (const blob of blobs) {
        if (blob && blob.size > maxFileSize) this.cache.remember(blob.oid, blob.size);
        else if (blob && blob.size <= this.room) {
          this.store.put(blob.oid, blob.content);
          lacking.delete(blob.oid);
          this.room -= blob.size;
        }
      }
      await this.store.flushIfFull();
    }
    return lacking;
  }

  /** One unreadable file must not cost the others. */
  private orSkip<T>(name: string, work: () => T[]): T[] {
    try {
      return work();
    } catch (error) {
      return this.skip(name, errorText(error));
    }
  }

  private skip(name: string, reason: string): [] {
    this.skipped.push({ path: pathOf(name), reason });
    return [];
  }
}
