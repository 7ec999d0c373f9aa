import * as fs from "node:fs";
import { join } from "node:path";
import { readIfExists } from "../support/files.js";
import { withScratchFolder } from "../support/workspace.js";
import { asRecords, readRecords } from "./listings.js";
import type { Repository } from "./repository.js";
import type { Environment } from "./run.js";
import type { Leaf } from "./scratch-objects.js";

/** The content of some `.gitignore` or `.gitattributes` files, by name. It stands in for the disk's. */
export type RuleFiles = ReadonlyMap<string, Buffer>;

const NO_PATHSPEC_MAGIC = Object.fromEntries(
  ["LITERAL", "GLOB", "NOGLOB", "ICASE"].map((kind) => [`GIT_${kind}_PATHSPECS`, undefined]),
);

const under = (folder: string, name: string): Buffer =>
  Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(name, "latin1")]);

interface Tree {
  args: string[];
  env: Environment;
}

/** Makes a work tree that holds only some rule files, and says how to run git in it. */
function treeOfRules(repo: Repository, rules: RuleFiles, folder: string): Tree {
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, content] of rules) {
    if (content.length === 0) continue;
    fs.mkdirSync(under(folder, name.replace(/[^/]+$/, "")), { recursive: true });
    fs.writeFileSync(under(folder, name), content);
  }
  return { args: ["-C", folder], env: { GIT_DIR: repo.layout.gitDir, GIT_WORK_TREE: folder } };
}

/** Those of some names that git would ignore, were these the work tree's `.gitignore` files. */
export async function ignoredUnder(
  repo: Repository,
  rules: RuleFiles,
  names: readonly string[],
): Promise<Set<string>> {
  if (names.length === 0) return new Set();
  return withScratchFolder(async (folder) => {
    const tree = treeOfRules(repo, rules, folder);
    // The dot keeps a name that starts with a colon from being read as magic.
    const input = asRecords(names.map((name) => `./${name}`));
    const args = [...tree.args, "check-ignore", "--no-index", "-z", "--stdin"];
    const env = { ...tree.env, ...NO_PATHSPEC_MAGIC };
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
    const out = join(folder, "out");
    // A filter may be a script in the work tree, so git runs there if the rules are still the same.
    const tree: Tree = areOnDisk(repo, attributes)
      ? { args: [], env: {} }
      : treeOfRules(repo, attributes, join(folder, "rules"));
    const env = { ...tree.env, GIT_INDEX_FILE: join(folder, "index") };
    const config = [...settingsForCheckout(repo), `core.hooksPath=${folder}`];
    const input = asRecords(files.map(({ mode, oid, name }) => `${mode} ${oid}\t${name}`));
    await repo.git(["update-index", "-z", "--index-info"], { env, config, input });
    const found = new Map<string, CheckedOut>();
    const checkOut = async (names: string[]): Promise<boolean> => {
      const args = [...tree.args, "checkout-index", "--force", "-z", "--stdin", `--prefix=${out}/`];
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

function areOnDisk(repo: Repository, rules: RuleFiles): boolean {
  const textOf = (bytes: Buffer | null): string =>
    bytes?.toString("latin1").replaceAll("\r", "") ?? "";
  return [...rules].every(([name, content]) => {
    const path = under(repo.root, name);
    const isFile = fs.existsSync(path) && fs.lstatSync(path).isFile();
    return textOf(isFile ? readIfExists(path) : null) === textOf(content);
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
