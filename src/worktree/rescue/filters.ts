import { blobId } from "../../git/object-format.js";
import { readAttributes } from "../../git/paths.js";
import type { Repository } from "../../git/repository.js";
import { GitError } from "../../git/run.js";
import { withScratchObjects } from "../../git/scratch-objects.js";
import type { Version } from "../../git/status.js";
import { sha256 } from "../../support/hash.js";
import { memoised } from "../../support/memoised.js";
import { hasCrlf, withLf } from "./line-ends.js";
import { MODE, pathOf, WorkTree, type DiskFile } from "./work-tree.js";

const ATTRIBUTES = ["filter", "ident", "working-tree-encoding"];
const LFS = "lfs";
const LFS_VERSION = "version https://git-lfs.github.com/spec/v1\n";
const MAX_RUNS_IN_HOOK = 20;

export const isLfsPointer = (content: Buffer): boolean =>
  content.length < 1024 && content.toString("latin1").startsWith(LFS_VERSION);

/**
 * Converts between a file's bytes on disk, which the rescue store keeps, and the blob that git
 * makes of them. The two must never be compared or merged as they are.
 */
export class Filters {
  private lastRun: Promise<unknown> = Promise.resolve();
  private runs = 0;

  /** `names` are all the files that it will be asked about. */
  constructor(
    private readonly repo: Repository,
    private readonly names: readonly string[],
  ) {}

  /** Whether git changes more of a file than its line ends. */
  async converts(name: string): Promise<boolean> {
    return (await this.driverOf(name)) !== undefined;
  }

  async isLfs(name: string): Promise<boolean> {
    return (await this.driverOf(name)) === LFS;
  }

  /** The versions that a commit of a file could hold. Null when its filter cannot say. */
  async storedForms(name: string, { version, content }: DiskFile): Promise<Version[] | null> {
    if (version.mode === MODE.link) return [version];
    const isConverted = await this.converts(name);
    if (!isConverted && !hasCrlf(content)) return [version];
    const stored = isConverted ? await this.clean(name, content) : withLf(content);
    return stored && [version, { mode: version.mode, oid: blobId(this.repo, stored) }];
  }

  /** Whether a file is one of some versions, as it is or as git would store it. */
  async isStoredAs(
    name: string,
    file: DiskFile | null,
    versions: readonly (Version | null)[],
  ): Promise<boolean> {
    const tree = new WorkTree(this.repo);
    const isAmong = (form: Version | null): boolean =>
      versions.some((version) => tree.same(form, version));
    if (isAmong(file && file.version)) return true;
    return !!file && !!(await this.storedForms(name, file))?.some(isAmong);
  }

  /** What `git add` would store. Null when the filter fails. */
  async clean(name: string, content: Buffer): Promise<Buffer | null> {
    // Running git-lfs would copy the content into the repository.
    if (await this.isLfs(name)) return lfsPointerTo(content);
    return this.run("clean", name, content);
  }

  /** What a checkout would write. Null when the filter fails, or LFS lacks the content. */
  async smudge(name: string, blob: Buffer): Promise<Buffer | null> {
    const content = await this.run("smudge", name, blob);
    return content && isLfsPointer(content) && (await this.isLfs(name)) ? null : content;
  }

  /** Runs wait their turn, since a checkpoint may hold a thousand files. */
  private async run(
    direction: "clean" | "smudge",
    name: string,
    content: Buffer,
  ): Promise<Buffer | null> {
    if (this.repo.inHook && ++this.runs > MAX_RUNS_IN_HOOK) return null;
    const driver = await this.driverOf(name);
    const required = driver && this.hasCommand(driver, direction) ? driver : undefined;
    const result = this.lastRun
      .then(() =>
        withScratchObjects(this.repo, (objects) =>
          objects[direction](pathOf(name), content, required),
        ),
      )
      .catch((error: unknown) => {
        if (error instanceof GitError) return null;
        throw error;
      });
    this.lastRun = result;
    return result;
  }

  private hasCommand(driver: string, ...directions: string[]): boolean {
    const { config } = this.repo;
    return ["process", ...directions].some((key) => config.text(`filter.${driver}.${key}`));
  }

  /** The name of a file's filter. It is empty for a conversion that git makes itself. */
  async driverOf(name: string): Promise<string | undefined> {
    return (await this.drivers()).get(name);
  }

  private readonly drivers = memoised(async (): Promise<Map<string, string>> => {
    const drivers = new Map<string, string>();
    const found = await readAttributes(this.repo, this.names, ATTRIBUTES);
    for (const { name, attribute, value } of found) {
      if (drivers.has(name)) continue;
      if (attribute !== "filter") drivers.set(name, "");
      else if (this.hasCommand(value, "clean", "smudge")) drivers.set(name, value);
    }
    return drivers;
  });
}

function lfsPointerTo(content: Buffer): Buffer {
  if (content.length === 0 || isLfsPointer(content)) return content;
  return Buffer.from(`${LFS_VERSION}oid sha256:${sha256(content)}\nsize ${content.length}\n`);
}
