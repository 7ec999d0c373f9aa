import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import type { Entry } from "../../entry/schema.js";
import { formatTree, TREE_MODE, type TreeItem } from "../../git/object-format.js";
import type { Repository } from "../../git/repository.js";
import { GitError } from "../../git/run.js";
import type { Version } from "../../git/status.js";
import { groupBy } from "../../support/lists.js";
import { readContent } from "./content.js";
import { hasCrlf } from "./line-ends.js";
import type { SavedFile } from "./manifest.js";
import { withScratchFolder } from "./scratch-folder.js";
import { select, type Selection } from "./select.js";
import { objectId, RescueStore } from "./store.js";
import { MODE, pathOf } from "./work-tree.js";

export interface SavedChange {
  path: string;
  /** Where a renamed file came from. */
  from?: string;
  /** Lines, or null for a binary file. */
  added: number | null;
  deleted: number | null;
}

export interface SavedDiff {
  checkpoint: Entry;
  files: SavedChange[];
  /** From each file's base to its saved version, as `git apply` takes it. */
  patch: Buffer;
  /** As `git diff --stat` prints it. */
  stat: string;
  /** Files that are left out because their content is no longer kept. */
  unavailable: string[];
}

type Leaf = Version & { name: string };

/** The uncommitted work that a checkpoint holds. Nothing is written inside the repository. */
export async function diffSaved(repo: Repository, selection: Selection = {}): Promise<SavedDiff> {
  const { entry, files } = await select(repo, selection);
  return withScratchFolder(async (folder) => {
    const objects = new ScratchObjects(repo, folder);
    const [before, after, unavailable]: [Leaf[], Leaf[], string[]] = [[], [], []];
    for (const file of files) {
      const sides = await objects.addSides(file, selection.staged ?? false);
      if (!sides) unavailable.push(pathOf(file.name));
      if (sides?.[0]) before.push({ ...sides[0], name: file.name });
      if (sides?.[1]) after.push({ ...sides[1], name: file.name });
    }
    const trees = [objects.addTree(before), objects.addTree(after)];
    const diff = (...format: string[]): Promise<Buffer> =>
      objects.git(["diff-tree", "-r", "-M", ...format, ...trees]);
    const [patch, stat, counts] = await Promise.all([
      diff("--patch", "--binary"),
      diff("--stat", "--summary"),
      diff("--numstat", "-z"),
    ]);
    const changes = parseCounts(counts.toString());
    return { checkpoint: entry, files: changes, patch, stat: stat.toString(), unavailable };
  });
}

function parseCounts(output: string): SavedChange[] {
  const lines = output.matchAll(/([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g);
  const count = (text = "-"): number | null => (text === "-" ? null : Number(text));
  return Array.from(lines, ([, added, deleted, from, path = ""]) => ({
    path,
    ...(from !== undefined && { from }),
    added: count(added),
    deleted: count(deleted),
  }));
}

/** A throwaway object folder, so that git can compare content that must stay out of its own. */
class ScratchObjects {
  private readonly store: RescueStore;

  constructor(
    private readonly repo: Repository,
    private readonly folder: string,
  ) {
    this.store = new RescueStore(repo);
  }

  /** A file's base and saved version. Null when the content of either is gone. */
  async addSides(file: SavedFile, staged: boolean): Promise<(Version | null)[] | null> {
    const saved = staged ? (file.staged ?? null) : file.work;
    const [base, work] = await Promise.all(
      [file.base, saved].map(async (version) =>
        version ? readContent(this.repo, this.store, version.oid) : undefined,
      ),
    );
    if (base === null || work === null) return null;
    if (base) this.add("blob", base);
    if (!saved || !work) return [file.base, null];
    const mode = this.repo.config.boolean("core.fileMode", true)
      ? saved.mode
      : plainMode(file, saved);
    // Where git converts line ends, the raw bytes would differ from the base on every line.
    const convertible = !staged && saved.mode !== MODE.link && hasCrlf(work) && !base?.includes(13);
    if (!convertible) return [file.base, { mode, oid: this.add("blob", work) }];
    const path = `--path=${pathOf(file.name)}`;
    const oid = await this.git(["hash-object", "-w", path, "--stdin"], work);
    return [file.base, { mode, oid: oid.toString().trim() }];
  }

  addTree(leaves: Leaf[]): string {
    const items: TreeItem[] = leaves.filter(({ name }) => !name.includes("/"));
    const nested = leaves.filter(({ name }) => name.includes("/"));
    for (const [name, inside] of groupBy(nested, (leaf) => leaf.name.split("/", 1)[0] ?? "")) {
      const below = inside.map((leaf) => ({ ...leaf, name: leaf.name.slice(name.length + 1) }));
      items.push({ mode: TREE_MODE, name, oid: this.addTree(below) });
    }
    return this.add("tree", formatTree(items));
  }

  async git(args: string[], input?: Buffer): Promise<Buffer> {
    const env = { GIT_OBJECT_DIRECTORY: this.folder };
    const result = await this.repo.tryGit(args, { env, input, config: ["core.safecrlf=false"] });
    if (result.status !== 0) throw new GitError(args[0] ?? "", result);
    return result.stdout;
  }

  private add(type: "blob" | "tree", content: Buffer): string {
    const oid = objectId(this.repo, type, content);
    const object = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
    mkdirSync(join(this.folder, oid.slice(0, 2)), { recursive: true });
    const path = join(this.folder, oid.slice(0, 2), oid.slice(2));
    // Git makes the objects that it writes here read-only.
    if (!existsSync(path)) writeFileSync(path, deflateSync(object, { level: 1 }));
    return oid;
  }
}

/** Where the executable bit means nothing, a file keeps the mode that git knows it by. */
function plainMode({ base }: SavedFile, saved: Version): string {
  if (saved.mode === MODE.link) return saved.mode;
  return base?.mode ?? MODE.file;
}
