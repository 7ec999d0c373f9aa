import { join } from "node:path";
import { homeFolder, type Repository } from "../../git/repository.js";
import { unique } from "../../support/lists.js";
import type { Candidate } from "../agent.js";
import { FolderCache } from "../folder-cache.js";
import { startedHere } from "../folders.js";
import { copilotFolder, EVENTS, SESSIONS } from "./home.js";

/** All projects' sessions share a folder, so each file's header decides. */
export function findTranscripts(repo: Repository, sessionId?: string): Candidate[] {
  const sessions = join(copilotFolder(repo.env, homeFolder(repo.env)), SESSIONS);
  const mayBeOurs = startedHere(repo);
  const cache = new FolderCache(repo, "copilot");
  const folders = cache.members(sessions, (folder) => mayBeOurs(join(folder, EVENTS)));
  cache.save();
  // The caller's own session may have started in another folder.
  const own = sessionId && /^[\w-]+$/.test(sessionId) ? [join(sessions, sessionId)] : [];
  return unique([...folders, ...own]).map((folder) => ({
    path: join(folder, EVENTS),
    placed: false,
  }));
}
