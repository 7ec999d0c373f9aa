import { join } from "node:path";
import { homeFolder, type Repository } from "../../git/repository.js";
import { unique } from "../../support/lists.js";
import type { Candidate } from "../agent.js";
import { dashed, filesIn, foldersDownTo } from "../folders.js";

/** Nothing inside a file says where it ran, so only an exact folder name will do. */
export function findTranscripts(repo: Repository): Candidate[] {
  const projects = join(homeFolder(repo.env), ".cursor", "projects");
  const names = foldersDownTo(repo).map((folder) => dashed(folder.replace(/^\//, "")));
  const squeezed = names.map((name) => name.replace(/-+/g, "-"));
  return unique([...names, ...squeezed]).flatMap((name) =>
    filesIn(join(projects, name, "agent-transcripts"), 1, /\.(jsonl|txt)$/, true),
  );
}
