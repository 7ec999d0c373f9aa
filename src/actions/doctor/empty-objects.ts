import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { readCommit } from "../../git/commits.js";
import { parseTree, TREE_MODE } from "../../git/object-format.js";
import { readReflog } from "../../git/reflog.js";
import { listRefs } from "../../git/refs.js";
import type { Repository } from "../../git/repository.js";
import { LOG_REF, NOTES_REF } from "../../log/refs.js";

/** The paths of object files of zero bytes, as a power cut leaves them, by object id. */
function emptyFiles({ layout: { objectsDir } }: Repository): Map<string, string> {
  const found = new Map<string, string>();
  // Outside a repository, there is no store until the first save.
  if (!existsSync(objectsDir)) return found;
  for (const name of readdirSync(objectsDir, { recursive: true, encoding: "utf8" })) {
    if (!/^[0-9a-f]{2}[\\/][0-9a-f]{38,62}$/.test(name)) continue;
    const path = join(objectsDir, name);
    const isEmpty = statSync(path, { throwIfNoEntry: false })?.size === 0;
    if (isEmpty) found.set(name.slice(0, 2) + name.slice(3), path);
  }
  return found;
}

/** The empty object files that the log or the notes lead to, and those that may be the user's. */
export async function emptyObjects(
  repo: Repository,
): Promise<{ ours: string[]; others: string[] }> {
  const files = emptyFiles(repo);
  const found = { ours: [] as string[], others: [] as string[] };
  if (files.size === 0) return found;
  const [log, notes] = await Promise.all([objectsOf(repo, LOG_REF), objectsOf(repo, NOTES_REF)]);
  for (const [oid, path] of files) {
    (log.has(oid) || notes.has(oid) ? found.ours : found.others).push(path);
  }
  return found;
}

/** Git passes over a missing object, but dies on an empty one. */
export async function removeOurEmptyObjects(repo: Repository): Promise<void> {
  for (const path of (await emptyObjects(repo)).ours) rmSync(path, { force: true });
}

/** Walks by hand, since `git rev-list` stops at the first damaged object. */
async function objectsOf(repo: Repository, ref: string): Promise<Set<string>> {
  const [tips, moves] = await Promise.all([listRefs(repo, ref), readReflog(repo, ref)]);
  const commits = new Set([...tips.values(), ...moves.map(({ oid }) => oid)]);
  const [trees, blobs] = [new Set<string>(), new Set<string>()];
  // A loop over a set also visits what is added to it meanwhile.
  for (const oid of commits) {
    const commit = await readCommit(repo, oid);
    if (!commit) continue;
    trees.add(commit.tree);
    for (const parent of commit.parents) commits.add(parent);
  }
  for (const oid of trees) {
    const tree = await repo.objects.read(oid);
    if (tree?.type !== "tree") continue;
    for (const item of parseTree(tree)) (item.mode === TREE_MODE ? trees : blobs).add(item.oid);
  }
  return new Set([...commits, ...trees, ...blobs]);
}
