import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { readIfExists } from "../support/files.js";
import { listRefs } from "./refs.js";
import type { Repository } from "./repository.js";

const MAX_PACKED_BYTES = 2 ** 20;
// Past this many, reading each one's commit costs more than a process.
const MAX_RESOLVED = 50;
// No ref has such a name. The reader would take a stray `main~` for the parent of `main`.
const REVISION_SYNTAX = /[~^:]|@\{/;

/**
 * One ref and all those in a folder, with their object ids. When the files show their names, the
 * object reader resolves them, which spares a git process. `folder` ends with a slash.
 */
export async function readRefAndFolder(
  repo: Repository,
  ref: string,
  folder: string,
): Promise<Map<string, string>> {
  const found = namesInFiles(repo, folder)?.filter((name) => !REVISION_SYNTAX.test(name));
  if (found && found.length <= MAX_RESOLVED) {
    const names = [ref, ...found];
    const ids = await Promise.all(names.map((name) => repo.objects.resolve(name)));
    // Only git can tell a ref that is absent from one whose commit is missing.
    if (!ids.includes(null)) return new Map(names.map((name, at) => [name, ids[at] as string]));
  }
  const refs = await listRefs(repo, ref, folder);
  return new Map([...refs].filter(([name]) => name === ref || name.startsWith(folder)));
}

/** Undefined when the files do not tell, or not quickly. */
function namesInFiles({ layout: { commonDir } }: Repository, folder: string): string[] | undefined {
  const looseIn = (prefix: string): string[] =>
    readdirSync(join(commonDir, prefix), { withFileTypes: true }).flatMap((item) =>
      item.isDirectory() ? looseIn(`${prefix}${item.name}/`) : prefix + item.name,
    );
  try {
    if (existsSync(join(commonDir, "reftable"))) return undefined;
    // Git packs a ref before it deletes the loose one, so looking in this order misses none.
    const names = new Set(existsSync(join(commonDir, folder)) ? looseIn(folder) : []);
    const path = join(commonDir, "packed-refs");
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_PACKED_BYTES) return undefined;
    const packed = readIfExists(path) ?? Buffer.alloc(0);
    for (let at = 0; (at = packed.indexOf(` ${folder}`, at) + 1) > 0;) {
      names.add(packed.toString("utf8", at, packed.indexOf("\n", at)));
    }
    return [...names].sort();
  } catch {
    // Git has just removed a folder, or we may not read one.
    return undefined;
  }
}
