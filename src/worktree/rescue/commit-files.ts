import { parseTree, TREE_MODE, type TreeItem } from "../../git/object-format.js";
import type { Repository } from "../../git/repository.js";
import type { Version } from "../../git/status.js";
import { memoised } from "../../support/memoised.js";
import { parentOf } from "./work-tree.js";

/** The files of one commit, by name. A null or missing commit has none. */
export class CommitFiles {
  constructor(
    private readonly repo: Repository,
    private readonly commit: string | null,
  ) {}

  async get(name: string): Promise<Version | null> {
    const item = await this.item(name);
    return item && item.mode !== TREE_MODE ? { mode: item.mode, oid: item.oid } : null;
  }

  /** A folder has a mode too. */
  async modeOf(name: string): Promise<string | undefined> {
    return (await this.item(name))?.mode;
  }

  private async item(name: string): Promise<TreeItem | undefined> {
    return (await this.read(parentOf(name)))?.get(name.slice(name.lastIndexOf("/") + 1));
  }

  private readonly read = memoised(async (name: string): Promise<Map<string, TreeItem>> => {
    const item = name === "" ? undefined : await this.item(name);
    const top = name === "" && this.commit && `${this.commit}^{tree}`;
    const oid = item?.mode === TREE_MODE ? item.oid : top;
    const tree = oid ? await this.repo.objects.read(oid) : null;
    return new Map((tree ? parseTree(tree) : []).map((each) => [each.name, each]));
  });
}
