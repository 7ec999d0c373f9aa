import { createdTime } from "../../../entry/record.js";
import type { Entry } from "../../../entry/schema.js";
import type { Repository } from "../../../git/repository.js";
import { key } from "../../../log/keys.js";
import type { Log } from "../../../log/log.js";
import { FILES_REFS } from "../../../log/refs.js";
import { SECONDS_IN } from "../../../support/time.js";
import { rescueSettings } from "../../../worktree/rescue/settings.js";

/**
 * The ref that holds one checkpoint's files, on a remote or in a bundle. It is named for the
 * checkpoint, so that a listing alone tells which refs are wanted and which have had their day.
 */
export interface FilesRef {
  authorKey: string;
  id: string;
  commit: string;
}

export const nameOfRef = ({ authorKey, id }: Omit<FilesRef, "commit">): string =>
  `${FILES_REFS}${authorKey}/${id}`;

/** The refs of files in a listing. Any other name is passed over. */
export function filesRefsIn(refs: ReadonlyMap<string, string>): FilesRef[] {
  return [...refs].flatMap(([ref, commit]) => {
    const name = ref.startsWith(FILES_REFS) ? ref.slice(FILES_REFS.length) : "";
    const [, authorKey, id] = /^([\w-]+)\/([k-z]{16})$/.exec(name) ?? [];
    return authorKey && id ? { authorKey, id, commit } : [];
  });
}

/** The checkpoint that a ref is named for, if that author has one that others may see. */
export function entryOf(
  log: Log,
  { authorKey, id }: Omit<FilesRef, "commit">,
  ownKey: string,
): Promise<Entry | undefined> {
  return log.first({
    keys: [key.id(id)],
    where: (entry) => !entry.private && (entry.sharedBy?.authorKey ?? ownKey) === authorKey,
  });
}

const DEFAULT_DAYS = 30;

/** A clone that keeps no files has no say in how long those of the author's other clones stay. */
export function hasExpired(repo: Repository, entry: Entry): boolean {
  const days = rescueSettings(repo).days || DEFAULT_DAYS;
  return Date.now() - createdTime(entry) > days * SECONDS_IN.day * 1000;
}
