import * as fs from "node:fs";
import { delimiter, join } from "node:path";
import { withScratchFolder } from "../support/scratch-folder.js";
import { asRecords, readRecords } from "./listings.js";
import { FILE_MODE } from "./object-format.js";
import type { Repository } from "./repository.js";
import { ScratchObjects, type Leaf } from "./scratch-objects.js";

/** The content of some `.gitignore` or `.gitattributes` files, by name. It stands in for the disk's. */
export type RuleFiles = ReadonlyMap<string, Buffer>;

const under = (folder: string, name: string): Buffer =>
  Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(name, "latin1")]);

/** Those of some names that git would ignore, were these the work tree's `.gitignore` files. */
export async function ignoredUnder(
  repo: Repository,
  rules: RuleFiles,
  names: readonly string[],
): Promise<Set<string>> {
  if (names.length === 0) return new Set();
  return withScratchFolder(async (folder) => {
    for (const [name, content] of rules) {
      if (content.length === 0) continue;
      fs.mkdirSync(under(folder, name.replace(/[^/]+$/, "")), { recursive: true });
      fs.writeFileSync(under(folder, name), content);
    }
    const env = {
      ...{ GIT_DIR: repo.layout.gitDir, GIT_WORK_TREE: folder },
      ...{ GIT_LITERAL_PATHSPECS: undefined, GIT_GLOB_PATHSPECS: undefined },
      ...{ GIT_NOGLOB_PATHSPECS: undefined, GIT_ICASE_PATHSPECS: undefined },
    };
    // The dot keeps a name that starts with a colon from being read as magic.
    const input = asRecords(names.map((name) => `./${name}`));
    const args = ["-C", folder, "check-ignore", "--no-index", "-z", "--stdin"];
    const ignored = await readRecords(repo, args, { env, input }, [0, 1]);
    return new Set(ignored.map((name) => name.slice("./".length)));
  });
}

export interface CheckedOut {
  /** A file's bytes, or a link's target. */
  content: Buffer;
  stat: fs.Stats;
}

/**
 * What a checkout would write for some committed files, with line ends and filters applied by these
 * `.gitattributes` files. One that git lacks, or whose filter fails, is left out. It all happens in a
 * scratch folder, with an index of its own.
 */
export async function checkOutUnder(
  repo: Repository,
  attributes: RuleFiles,
  files: readonly Leaf[],
): Promise<Map<string, CheckedOut>> {
  if (files.length === 0) return new Map();
  return withScratchFolder(async (folder) => {
    const [objects, out] = [join(folder, "objects"), join(folder, "out")];
    fs.mkdirSync(objects);
    const scratch = new ScratchObjects(repo, objects);
    const alternates = [
      JSON.stringify(repo.layout.objectsDir),
      repo.env.GIT_ALTERNATE_OBJECT_DIRECTORIES,
    ];
    const env = {
      GIT_INDEX_FILE: join(folder, "index"),
      GIT_OBJECT_DIRECTORY: objects,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates.filter(Boolean).join(delimiter),
    };
    const config = [...settingsForCheckout(repo), `core.hooksPath=${folder}`];
    // A checkout takes its attributes from the index first.
    const rules = Array.from(attributes, ([name, content]) => ({
      name,
      mode: FILE_MODE,
      oid: scratch.addBlob(content),
    }));
    const entries = [...rules, ...files].map(({ mode, oid, name }) => `${mode} ${oid}\t${name}`);
    await repo.git(["update-index", "-z", "--index-info"], {
      env,
      config,
      input: asRecords(entries),
    });
    const found = new Map<string, CheckedOut>();
    const checkOut = async (names: string[]): Promise<boolean> => {
      const args = ["checkout-index", "--force", "-z", "--stdin", `--prefix=${out}/`];
      if ((await repo.tryGit(args, { env, config, input: asRecords(names) })).status !== 0)
        return false;
      for (const name of names) {
        const path = under(out, name);
        const stat = fs.lstatSync(path);
        const content = stat.isFile() ? fs.readFileSync(path) : fs.readlinkSync(path, "buffer");
        found.set(name, { content, stat });
      }
      return true;
    };
    const names = files.map(({ name }) => name);
    // One filter that fails ends the whole run, and must not cost the other files.
    if (!(await checkOut(names)) && names.length > 1)
      for (const name of names) await checkOut([name]);
    return found;
  });
}

function settingsForCheckout({ config }: Repository): string[] {
  // Git passes the content through when a filter that is not required fails.
  const required = config.names().flatMap((name) => {
    const driver = /^filter\.([^=]+)\.(?:smudge|process)$/.exec(name)?.[1];
    return driver && config.text(name) ? `filter.${driver}.required=true` : [];
  });
  const plainIndex = ["splitIndex", "sparseCheckout", "fsmonitor", "untrackedCache"];
  return [...required, ...plainIndex.map((key) => `core.${key}=false`), "index.sparse=false"];
}
