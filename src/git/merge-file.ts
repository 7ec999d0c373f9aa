import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withScratchFolder } from "../support/workspace.js";
import { fromRoot, isInWorkTree, LITERAL_PATHS } from "./paths.js";
import type { Repository } from "./repository.js";
import { GitError } from "./run.js";

export type Sides<T = Buffer> = Record<"ours" | "base" | "theirs", T>;

export interface MergedText {
  /** With git's markers round each conflict. */
  content: Buffer;
  conflicted: boolean;
}

const SIDES = ["ours", "base", "theirs"] as const;
// `git merge-file` exits with the number of conflicts, up to this.
const MAX_CONFLICTS = 127;

/** Merges two edits of a text. Null when git cannot, as for a binary file. */
export function mergeWithMarkers(
  repo: Repository,
  sides: Sides,
  markerSize = 7,
): Promise<MergedText | null> {
  return withScratchFolder(async (folder) => {
    for (const side of SIDES) writeFileSync(join(folder, side), sides[side]);
    const { status, stdout } = await repo.tryGit([
      ...["merge-file", "--stdout", "--quiet", `--marker-size=${markerSize}`],
      ...SIDES.flatMap((side) => ["-L", side]),
      ...SIDES.map((side) => join(folder, side)),
    ]);
    if (status === null || status > MAX_CONFLICTS) return null;
    return { content: stdout, conflicted: status > 0 };
  });
}

/** Merges two edits of a text. Null when they conflict. */
export async function mergeFile(repo: Repository, sides: Sides): Promise<Buffer | null> {
  const merged = await mergeWithMarkers(repo, sides);
  return merged?.conflicted === false ? merged.content : null;
}

/**
 * The versions of a file that a merge left in conflict, each as a checkout would write it. A side
 * that lacks the file is null. Undefined when the file is not in conflict.
 */
export async function unmergedVersions(
  repo: Repository,
  path: string,
): Promise<Sides<Buffer | null> | undefined> {
  if (!isInWorkTree(repo, path)) return undefined;
  const name = fromRoot(repo, path);
  const { stdout } = await repo.tryGit(["ls-files", "--unmerged", "--", name], LITERAL_PATHS);
  if (stdout.length === 0) return undefined;
  const read = async (stage: number): Promise<Buffer | null> => {
    const oid = new RegExp(`^\\d+ (\\w+) ${stage}\\t`, "m").exec(stdout.toString())?.[1];
    if (!oid) return null;
    const blob = await repo.tryGit(["cat-file", "--filters", `--path=${name}`, oid]);
    if (blob.status !== 0) throw new GitError("cat-file", blob);
    return blob.stdout;
  };
  const [base, ours, theirs] = await Promise.all([read(1), read(2), read(3)]);
  return { base, ours, theirs };
}
