import { accessSync, constants, readdirSync, type Dirent } from "node:fs";
import { join, resolve } from "node:path";
import { cannot, errorText } from "../../support/errors.js";
import type { Job, PassedOver, Planned } from "./plan.js";
import { readerOf } from "./readers.js";
import { isScratchFolder, planScratch } from "./scratch.js";
import { openSource } from "./source.js";

const SKIPPED_FOLDERS = new Set([".git", ".hg", ".svn", "node_modules", ".venv", "tool-results"]);
const MANAGED = /^(?:CONVERSATIONS?\.md|_conversations)$/;
const READABLE =
  /\.(?:md|markdown|mdx|txt|jsonl?|ndjson|bundle)(?:\.gz|\.zst)?$|\b(?:TODO|NOTES)$/i;

/** A plan for each file that holds entries, then the folder's own, which names the others. */
export async function planFolder(job: Job, name: string): Promise<Planned[]> {
  const walk = new Walk(job, name);
  await walk.enter(name, false);
  const plan = { format: "folder", candidates: [], passedOver: walk.passedOver };
  return [...walk.planned, { name, label: `'${name}'`, plan }];
}

class Walk {
  readonly planned: Planned[] = [];
  readonly passedOver: PassedOver[] = [];

  constructor(
    private readonly job: Job,
    private readonly top: string,
  ) {}

  async enter(folder: string, inScratch: boolean): Promise<void> {
    const path = resolve(this.job.repo.layout.cwd, folder);
    let items: Dirent[];
    try {
      items = readdirSync(path, { withFileTypes: true });
    } catch (error) {
      if (folder === this.top) throw cannot(`read '${folder}'`, error);
      return this.pass(folder, errorText(error));
    }
    const isRoot = !inScratch && isScratchFolder(path);
    if (isRoot) {
      const plan = await planScratch(this.job, { name: folder, path });
      this.planned.push({ name: folder, label: `'${folder}'`, plan });
    }
    const managed = inScratch || isRoot;
    for (const item of items.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const name = join(folder, item.name);
      if (SKIPPED_FOLDERS.has(item.name) || (managed && MANAGED.test(item.name))) continue;
      if (item.isDirectory()) await this.enter(name, managed);
      else if (item.isSymbolicLink()) this.pass(name, "a link, which is read only when named");
      else if (item.isFile() && READABLE.test(name)) await this.read(name, join(path, item.name));
      else this.pass(name, "not Markdown, text or JSON");
    }
  }

  private async read(name: string, path: string): Promise<void> {
    try {
      accessSync(path, constants.R_OK);
    } catch (error) {
      return this.pass(name, errorText(error));
    }
    const source = { ...openSource(this.job, name), isFound: true };
    const reader = await readerOf(source);
    if (reader?.onlyWhenNamed) {
      return this.pass(name, "JSON or a bundle, which is read only when named");
    }
    const plan = await reader?.plan(this.job, source);
    if (plan && plan.candidates.length + (plan.present ?? 0) + plan.passedOver.length > 0)
      this.planned.push({ ...source, plan });
    else this.pass(name, "nothing that looks like notes; name a file to import it anyway");
  }

  private pass(what: string, reason: string): void {
    this.passedOver.push({ what, reason });
  }
}
