import { join } from "node:path";
import { homeFolder, type Repository } from "../../git/repository.js";
import { sha256 } from "../../support/hash.js";
import { tryParseJson } from "../../support/json.js";
import { unique } from "../../support/lists.js";
import type { Candidate } from "../agent.js";
import { objectIn } from "../dialogue/values.js";
import { FolderCache } from "../folder-cache.js";
import { filesIn, foldersDownTo, isInside, textOf } from "../folders.js";

/** Each project has a folder, known by a marker file, a hash of its path or a registry. */
export function findTranscripts(repo: Repository): Candidate[] {
  const home = join(repo.env.GEMINI_CLI_HOME || homeFolder(repo.env), ".gemini");
  const hashes = foldersDownTo(repo).map(sha256);
  let slugs: unknown[] | undefined;
  const registered = (): unknown[] => {
    const { projects } = objectIn(tryParseJson(textOf(join(home, "projects.json"))));
    return Object.entries(objectIn(projects)).flatMap(([root, slug]) =>
      isInside(repo, root) ? [slug] : [],
    );
  };
  const isOurs = (folder: string, name: string): boolean => {
    const root = textOf(join(folder, ".project_root")).trim();
    return root
      ? isInside(repo, root)
      : hashes.includes(name) || (slugs ??= registered()).includes(name);
  };
  const cache = new FolderCache(repo, "gemini");
  const folders = cache.members(join(home, "tmp"), isOurs);
  cache.save();
  // An older release's folder is named after the folder that it ran in, which the cache cannot know.
  return unique([...folders, ...hashes.map((name) => join(home, "tmp", name))]).flatMap((folder) =>
    filesIn(join(folder, "chats"), 0, /^session-.*\.jsonl?$/, true),
  );
}
