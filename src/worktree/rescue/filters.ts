import type { Repository } from "../../git/repository.js";
import { GitError, type GitOptions } from "../../git/run.js";
import type { Version } from "../../git/status.js";
import { sha256 } from "../../support/hash.js";
import { withScratchFolder } from "../../support/scratch-folder.js";
import { hasCrlf, withLf } from "./line-ends.js";
import { ScratchObjects } from "./scratch-objects.js";
import { blobId } from "./store.js";
import { MODE, pathOf, type DiskFile } from "./work-tree.js";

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
  private drivers: Promise<Map<string, string>> | undefined;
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

  /** What `git add` would store. Null when the filter fails. */
  async clean(name: string, content: Buffer): Promise<Buffer | null> {
    // Running git-lfs would copy the content into the repository.
    if (await this.isLfs(name)) return lfsPointerTo(content);
    return this.run(name, "clean", async (objects, options) => {
      const args = ["hash-object", "-w", `--path=${pathOf(name)}`, "--stdin"];
      const oid = await objects.git(args, { ...options, input: content });
      return objects.git(["cat-file", "blob", oid.toString().trim()]);
    });
  }

  /** What a checkout would write. Null when the filter fails, or LFS lacks the content. */
  async smudge(name: string, blob: Buffer): Promise<Buffer | null> {
    const content = await this.run(name, "smudge", (objects, options) => {
      const args = ["cat-file", "--filters", `--path=${pathOf(name)}`, objects.addBlob(blob)];
      return objects.git(args, options);
    });
    return content && isLfsPointer(content) && (await this.isLfs(name)) ? null : content;
  }

  /** Runs wait their turn, since a checkpoint may hold a thousand files. */
  private async run(
    name: string,
    direction: "clean" | "smudge",
    work: (objects: ScratchObjects, options: GitOptions) => Promise<Buffer>,
  ): Promise<Buffer | null> {
    if (this.repo.inHook && ++this.runs > MAX_RUNS_IN_HOOK) return null;
    const driver = await this.driverOf(name);
    const config = ["core.safecrlf=false"];
    // Git passes the content through when a filter that is not required fails.
    if (driver && this.hasCommand(driver, direction)) config.push(`filter.${driver}.required=true`);
    const result = this.lastRun
      .then(() => withScratchFolder((at) => work(new ScratchObjects(this.repo, at), { config })))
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
  private async driverOf(name: string): Promise<string | undefined> {
    return (await (this.drivers ??= this.readDrivers())).get(name);
  }

  private async readDrivers(): Promise<Map<string, string>> {
    const input = Buffer.from(this.names.map((name) => `${name}\0`).join(""), "latin1");
    const args = ["check-attr", "-z", "--stdin", ...ATTRIBUTES];
    const { stdout } = await this.repo.tryGit(args, { input });
    const drivers = new Map<string, string>();
    const answers = stdout.toString("latin1").matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/g);
    for (const [, name = "", attribute, value = ""] of answers) {
      if (value === "unspecified" || value === "unset" || drivers.has(name)) continue;
      if (attribute !== "filter") drivers.set(name, "");
      else if (this.hasCommand(value, "clean", "smudge")) drivers.set(name, value);
    }
    return drivers;
  }
}

function lfsPointerTo(content: Buffer): Buffer {
  if (content.length === 0 || isLfsPointer(content)) return content;
  return Buffer.from(`${LFS_VERSION}oid sha256:${sha256(content)}\nsize ${content.length}\n`);
}
