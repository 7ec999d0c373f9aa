import { join } from "node:path";
import type { Repository } from "../../git/repository.js";
import { unique } from "../../support/lists.js";
import type { Candidate } from "../agent.js";
import { modified, namesIn, orElse } from "../folders.js";
import { readDatabase } from "../sqlite/database.js";
import { database as store } from "./database.js";
import { databasePath, dataFolder } from "./home.js";

/** One database holds every project's sessions. Each channel of preview builds has its own. */
export function findTranscripts(repo: Repository, sessionId?: string, since = 0): Candidate[] {
  const folder = dataFolder(repo.env);
  const channels = namesIn(folder).filter((name) => /^opencode-.*\.db$/.test(name));
  return unique([databasePath(repo.env), ...channels.map((name) => join(folder, name))])
    .filter((file) => Math.max(modified(file), modified(`${file}-wal`)) > since)
    .flatMap((file) =>
      orElse([], () => readDatabase(file, (each) => store.sessions(each, repo, sessionId))).map(
        ({ id, time }) => ({ path: `${file}#${id}`, placed: true, time }),
      ),
    );
}
