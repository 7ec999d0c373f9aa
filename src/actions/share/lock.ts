import { join } from "node:path";
import { makeSharedFolder } from "../../git/permissions.js";
import type { Repository } from "../../git/repository.js";
import { cannot } from "../../support/errors.js";
import { withLock } from "../../support/lock.js";

export const sharingFolder = (repo: Repository): string => join(repo.stateDir, "sharing");

/** One push, pull or purge at a time in a clone. Saves never wait for it. */
export async function exclusively<T>(
  repo: Repository,
  work: () => Promise<T>,
  inHook = repo.inHook,
): Promise<T> {
  await repo.ensureExists();
  try {
    makeSharedFolder(repo, sharingFolder(repo));
  } catch (error) {
    throw cannot(`create '${sharingFolder(repo)}'`, error);
  }
  return withLock(join(sharingFolder(repo), "lock"), work, {
    waitMs: inHook ? 1000 : 60_000,
  });
}
