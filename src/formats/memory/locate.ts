import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../../git/repository.js";
import { UserError } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import type { RenderOptions } from "../options.js";
import { FILES, fromRoot } from "../paths.js";
import { chosenPath, isInWorkTree, usualPath } from "../target.js";

const RULED_ORDER = ["founder/MEMORY.md", "MEMORY.md", "docs/MEMORY.md"];

/** The MEMORY.md that governs the project, or where to create it. */
export async function locateMemory(repo: Repository, options: RenderOptions): Promise<string> {
  const chosen = chosenPath(repo, "memory", options);
  if (chosen) return chosen;
  const usual = usualPath(repo, "memory");
  const exists = (path: string): boolean => existsSync(join(repo.root, path));
  const found =
    RULED_ORDER.find(exists) ??
    shallowest((await tracked(repo, ":(glob)**/MEMORY.md")).filter(exists)) ??
    // Beside a Memory.md, a new MEMORY.md would be the same file on macOS and Windows.
    readdirSync(repo.root).find((name) => name.toLowerCase() === "memory.md");
  return found ? join(repo.root, found) : usual;
}

function shallowest(paths: readonly string[]): string | undefined {
  const depthOf = (path: string): number => path.split("/").length;
  const least = paths.reduce((depth, path) => Math.min(depth, depthOf(path)), Infinity);
  const candidates = paths.filter((path) => depthOf(path) === least);
  if (candidates.length < 2) return candidates[0];
  throw new UserError(`cannot choose between '${candidates.join("' and '")}'`, {
    hint: `name one with --output, or for good with 'git config ${FILES.memory.setting} <file>'`,
  });
}

async function tracked(repo: Repository, pathspec: string): Promise<string[]> {
  if (!repo.layout.workTree) return [];
  const env = { GIT_LITERAL_PATHSPECS: undefined };
  const listing = await repo.git(["ls-files", "-z", "--", pathspec], { env });
  return unique(listing.split("\0").filter(Boolean));
}

export async function isUntracked(repo: Repository, path: string): Promise<boolean> {
  if (!isInWorkTree(repo, path)) return false;
  return (await tracked(repo, `:(literal)${fromRoot(repo, path)}`)).length === 0;
}
