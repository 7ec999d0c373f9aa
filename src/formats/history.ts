import { existsSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import * as v from "valibot";
import { fromRoot } from "../git/paths.js";
import type { Repository } from "../git/repository.js";
import { storePath } from "../stores/paths.js";
import { writeFileAtomic } from "../support/atomic-write.js";
import { errorText } from "../support/errors.js";
import { readIfExists } from "../support/files.js";
import { sha256 } from "../support/hash.js";
import { tryParseJson } from "../support/json.js";
import { unique } from "../support/lists.js";

const historySchema = v.object({
  path: v.string(),
  /** Whose saves it follows, when that is not everyone's. */
  author: v.optional(v.string()),
  /** The id of the log's last record when the file was last rendered. */
  through: v.optional(v.string()),
  /** The same for each branch that it was rendered on, where blocks follow branches. */
  branches: v.optional(v.array(v.tuple([v.string(), v.string()]))),
  /** How far every branch was rendered before they were told apart. */
  floor: v.optional(v.string()),
  /** The ids of entries before `through` that had not reached the branch being rendered. */
  waiting: v.optional(v.array(v.string())),
  /** The branch and commit that they had not reached. */
  waitingAt: v.optional(v.string()),
  /** The once-only hints that were given. */
  said: v.optional(v.array(v.string())),
});

/** How far a file has been rendered. The file cannot tell once its newest entries are trimmed. */
export type History = v.InferOutput<typeof historySchema>;

/** Named by relative paths, so that it still applies after the repository is moved. */
function historyPath(repo: Repository, name: string, { path, author = "" }: History): string {
  const worktree = relative(repo.layout.commonDir, repo.layout.gitDir);
  const hash = sha256(`${worktree}\0${author}\0${fromRoot(repo, path)}`).slice(0, 16);
  return storePath(repo, "rendered", `${name}-${hash}.json`);
}

function readAt(place: string): History | undefined {
  const stored = tryParseJson(readIfExists(place)?.toString() ?? "");
  return v.is(historySchema, stored) ? stored : undefined;
}

export function readHistory(
  repo: Repository,
  name: string,
  path: string,
  author?: string,
): History {
  return { ...readAt(historyPath(repo, name, { path, author })), path, author };
}

/** The file itself is already safe, so a failure here is only a warning. */
export function writeHistory(repo: Repository, name: string, history: History): void {
  if (!repo.exists()) return;
  const place = historyPath(repo, name, history);
  const text = `${JSON.stringify(history)}\n`;
  try {
    if (readIfExists(place)?.toString() !== text) writeFileAtomic(place, text);
  } catch (error) {
    repo.reporter.warn(errorText(error), "entries that you trim from the top may come back");
  }
}

/** Every file that this repository has rendered and that is still there, as absolute paths. */
export function renderedPaths(repo: Repository): string[] {
  const folder = storePath(repo, "rendered");
  const names = existsSync(folder) ? readdirSync(folder) : [];
  const paths = names.flatMap((name) => readAt(join(folder, name))?.path ?? []);
  return unique(paths).filter((path) => existsSync(path));
}
