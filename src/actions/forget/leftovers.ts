import { statSync } from "node:fs";
import { join } from "node:path";
import { LISTS } from "../../entry/items.js";
import { isEntry } from "../../entry/schema.js";
import { renderedPaths } from "../../formats/history.js";
import { projectionMatcher } from "../../formats/list.js";
import { fromRoot, listWorktreeFiles } from "../../git/paths.js";
import { refsContaining } from "../../git/refs.js";
import type { Repository } from "../../git/repository.js";
import { worktreeRoots } from "../../git/worktrees.js";
import type { Stored } from "../../log/replay.js";
import { matcherOf } from "../../stores/erase.js";
import { readIfExists } from "../../support/files.js";
import { unique } from "../../support/lists.js";

/** What a purge leaves in the object store. */
export interface Leftovers {
  /** Whether the old commits are still there, until git prunes them. */
  unreachableObjects: boolean;
  /** Refs that are not ours and keep them from being pruned. */
  heldByRefs: string[];
}

export async function findLeftovers(repo: Repository, dropped: string[]): Promise<Leftovers> {
  const found = await Promise.all(dropped.map((commit) => repo.objects.resolve(commit)));
  const present = found.filter((commit) => commit !== null);
  return {
    unreachableObjects: present.length > 0,
    heldByRefs: await refsContaining(repo, present),
  };
}

// A shorter phrase would be found in files that never held the entry.
const MIN_PHRASE_LENGTH = 12;

/** The phrases by which a rendered copy of some records is recognised. */
export function phrasesOf(stored: readonly Stored[]): string[] {
  const phrases = stored.flatMap(({ record }) => {
    const content = isEntry(record) ? record : record.kind === "amendment" ? record.changes : {};
    return [
      content.title ?? "",
      content.status ?? "",
      ...LISTS.flatMap((name) => content[name] ?? []),
    ];
  });
  return unique(phrases.filter((phrase) => phrase.length >= MIN_PHRASE_LENGTH));
}

/** The rendered files, in every worktree, that hold any of some texts. */
export async function filesHolding(repo: Repository, texts: string[]): Promise<string[]> {
  const unescaped = (text: string): string => text.replaceAll("\\", "");
  const [holds, holdsUnescaped] = [
    matcherOf(texts),
    matcherOf(texts.map(unescaped).filter(Boolean)),
  ];
  const paths = unique([...(await projectionsOnDisk(repo)), ...renderedPaths(repo)]);
  return paths
    .filter((path) => {
      const bytes = statSync(path, { throwIfNoEntry: false })?.isFile() ? readIfExists(path) : null;
      // Markdown puts a backslash before some characters.
      return bytes && (holds(bytes) || holdsUnescaped(Buffer.from(unescaped(bytes.toString()))));
    })
    .map((path) => (fromRoot(repo, path).startsWith("../") ? path : fromRoot(repo, path)))
    .sort();
}

async function projectionsOnDisk(repo: Repository): Promise<string[]> {
  const isProjection = projectionMatcher(repo);
  const paths: string[] = [];
  for (const root of await worktreeRoots(repo)) {
    if (!statSync(root, { throwIfNoEntry: false })) continue;
    for (const path of await listWorktreeFiles(repo, root, "*.md"))
      if (isProjection(path)) paths.push(join(root, path));
  }
  return paths;
}
