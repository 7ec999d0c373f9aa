import { statSync } from "node:fs";
import { join } from "node:path";
import { isEntry, LISTS } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import type { Stored } from "../../log/replay.js";
import { renderedFiles } from "../../formats/history.js";
import { fromRoot, projectionMatcher } from "../../formats/paths.js";
import { readIfExists } from "../../support/files.js";
import { chunksOf, unique } from "../../support/lists.js";
import { matcherOf } from "./purge-search.js";
import { worktreeRoots } from "../../git/worktrees.js";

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
  const refs: string[] = [];
  for (const batch of chunksOf(present, 100)) {
    const contains = batch.map((commit) => `--contains=${commit}`);
    refs.push(await repo.git(["for-each-ref", "--format=%(refname)", ...contains]));
  }
  return {
    unreachableObjects: present.length > 0,
    heldByRefs: unique(refs.flatMap((listing) => listing.split("\n")).filter(Boolean)),
  };
}

// A shorter phrase would be found in files that never held the entry.
const MIN_PHRASE_LENGTH = 12;

/** The phrases by which a rendered copy of some records is recognised. */
export function wordsOf(stored: readonly Stored[]): string[] {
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
  const paths = unique([...(await projectionsOnDisk(repo)), ...renderedFiles(repo)]);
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
    // With no exclude option, this lists ignored files too.
    const { stdout } = await repo.tryGit(
      ["-C", root, "ls-files", "-z", "--cached", "--others", "--", "*.md"],
      {
        env: { GIT_DIR: repo.layout.gitDir, GIT_WORK_TREE: root },
      },
    );
    for (const path of stdout.toString().split("\0"))
      if (isProjection(path)) paths.push(join(root, path));
  }
  return paths;
}
