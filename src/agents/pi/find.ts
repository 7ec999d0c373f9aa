import { join, resolve } from "node:path";
import { homeFolder, type Repository } from "../../git/repository.js";
import { tryParseJson } from "../../support/json.js";
import { unique } from "../../support/lists.js";
import type { Candidate } from "../agent.js";
import { objectIn, textIn } from "../dialogue/values.js";
import { filesIn, foldersDownTo, namesIn, rootsOf, textOf } from "../folders.js";
import { agentFolder, withHome } from "./home.js";

/** Folder names are lossy, and a folder of the user's choice is flat, so each header's `cwd` decides. */
export function findTranscripts(repo: Repository): Candidate[] {
  const home = homeFolder(repo.env);
  const own = agentFolder(repo.env, home);
  const starts = rootsOf(repo).map(
    (root) => `--${root.replace(/^[\\/]/, "").replace(/[\\/:]/g, "-")}-`,
  );
  const usual = namesIn(join(own, "sessions"))
    .filter((name) => starts.some((start) => name.startsWith(start)))
    .map((name) => join(own, "sessions", name));
  const setIn = (folder: string): string | undefined =>
    textIn(objectIn(tryParseJson(textOf(join(folder, "settings.json")))).sessionDir);
  const everywhere = [repo.env.PI_CODING_AGENT_SESSION_DIR, setIn(own)];
  const chosen = foldersDownTo(repo).flatMap((folder) =>
    [...everywhere, setIn(join(folder, ".pi"))].flatMap((path) =>
      path ? resolve(folder, withHome(path, home)) : [],
    ),
  );
  return unique([...usual, ...chosen]).flatMap((folder) => filesIn(folder, 0, /\.jsonl$/, false));
}
