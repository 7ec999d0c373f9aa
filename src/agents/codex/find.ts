import { basename, join } from "node:path";
import { homeFolder, type Repository } from "../../git/repository.js";
import type { Candidate } from "../agent.js";
import { FolderCache } from "../folder-cache.js";
import { filesIn, startedHere } from "../folders.js";

const ROLLOUT = /^rollout-.*\.jsonl(\.zst)?$/;

/** All projects share folders by date, so each file's header decides. */
export function findTranscripts(repo: Repository, sessionId?: string): Candidate[] {
  const home = repo.env.CODEX_HOME || join(homeFolder(repo.env), ".codex");
  const cache = new FolderCache(repo, "codex");
  const isOurs = startedHere(repo);
  const mayBeOurs = (path: string, name: string): boolean =>
    ROLLOUT.test(name) ? isOurs(path) : !name.includes(".");
  const walk = (folder: string, depth: number): Candidate[] =>
    cache.members(folder, mayBeOurs).flatMap((path) => {
      if (ROLLOUT.test(basename(path))) return { path, placed: false };
      return depth > 0 ? walk(path, depth - 1) : [];
    });
  const folders = ["sessions", "archived_sessions"].map((name) => join(home, name));
  const found = folders.flatMap((folder) => walk(folder, 3));
  cache.save();
  if (!sessionId || found.some(({ path }) => path.includes(sessionId))) return found;
  // The caller's own session may have started in another folder.
  const all = folders.flatMap((folder) => filesIn(folder, 3, ROLLOUT, false));
  return [...found, ...all.filter(({ path }) => path.includes(sessionId))];
}
