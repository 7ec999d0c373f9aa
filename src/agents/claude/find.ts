import { join } from "node:path";
import { homeFolder, type Repository } from "../../git/repository.js";
import type { Candidate } from "../agent.js";
import { dashed, filesIn, namesIn, rootsOf } from "../folders.js";

/** Folder names are lossy and cut at 200 characters, so the records' own `cwd` decides. */
export function findTranscripts(repo: Repository): Candidate[] {
  const home = repo.env.CLAUDE_CONFIG_DIR || join(homeFolder(repo.env), ".claude");
  const own = rootsOf(repo).map(dashed);
  const starts = own.map((name) => name.slice(0, 200));
  return namesIn(join(home, "projects"))
    .filter((name) => starts.some((start) => name.startsWith(start)))
    .flatMap((name) => filesIn(join(home, "projects", name), 0, /\.jsonl$/, own.includes(name)));
}
