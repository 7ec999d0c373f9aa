import { relative, resolve, sep } from "node:path";
import type { Repository } from "../git/repository.js";

/** The projections that are one file each: where they go, and the setting that moves them. */
export const FILES = {
  snapshot: { path: "snapshot.md", setting: "checkpoint.snapshotFile" },
  memory: { path: "MEMORY.md", setting: "checkpoint.memoryFile" },
  session: { path: "docs/SESSION_MEMORY.md", setting: "checkpoint.sessionFile" },
  "quick-start": { path: "docs/QUICK_START_NEXT_SESSION.md", setting: "checkpoint.quickStartFile" },
} as const;

export type FileProjection = keyof typeof FILES;

/** The absolute path that a setting gives, if one does. */
export function configuredPath(repo: Repository, name: FileProjection): string | undefined {
  const path = repo.config.text(FILES[name].setting);
  return path ? resolve(repo.root, path) : undefined;
}

export function archivePath(snapshotPath: string): string {
  return snapshotPath.replace(/(\.md)?$/i, "-archive$1");
}

/** A path as git would give it: from the root, with forward slashes. */
export function fromRoot(repo: Repository, path: string): string {
  return relative(repo.root, resolve(repo.root, path)).split(sep).join("/");
}

const MEMORY = /(?:^|\/)MEMORY\.md$/;
const TEMPORARY = /(?:^|\/)\.[^/]+\.checkpoint-tmp-/;
const TRANSACTION = /(?:^|\/)_conversations\/(?:\.write-lock|\.staging\/|RECOVERY_REQUIRED\.json$)/;
const CONVERSATION_FILE = /^(?:CONVERSATIONS\.md$|_conversations\/|[^/]+\/CONVERSATION\.md$)/;

/** Whether a projection's path is that of a lock, a marker or a copy that a render works with. */
export const isWorkingFile = (path: string): boolean =>
  TEMPORARY.test(path) || TRANSACTION.test(path);

type Matcher = (path: string) => boolean;

const matchers = new WeakMap<Repository, Matcher>();

/** Tells whether a path, from the top of the work tree, is one of the files that `render` writes. */
export function projectionMatcher(repo: Repository): Matcher {
  const matcher = matchers.get(repo) ?? createMatcher(repo);
  matchers.set(repo, matcher);
  return matcher;
}

function createMatcher(repo: Repository): Matcher {
  const placeOf = (name: FileProjection): string =>
    fromRoot(repo, configuredPath(repo, name) ?? FILES[name].path);
  const names = Object.keys(FILES) as FileProjection[];
  const files = new Set([...names.map(placeOf), archivePath(placeOf("snapshot"))]);
  const root = repo.config.text("checkpoint.conversationRoot") || ".scratch";
  const scratch = `${fromRoot(repo, root)}/`;
  return (path) =>
    files.has(path) ||
    MEMORY.test(path) ||
    TEMPORARY.test(path) ||
    (path.startsWith(scratch) && CONVERSATION_FILE.test(path.slice(scratch.length)));
}
