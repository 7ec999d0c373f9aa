import { makeSharedFolder } from "../../git/permissions.js";
import type { Repository } from "../../git/repository.js";
import { storePath } from "../../stores/paths.js";
import { cannot } from "../../support/errors.js";
import { withLock } from "../../support/lock.js";

/** One push, pull or purge at a time in a clone. Saves never wait for it. */
export async function exclusively<T>(
  repo: Repository,
  work: () => Promise<T>,
  inHook = repo.inHook,
): Promise<T> {
  await repo.ensureExists();
  const folder = storePath(repo, "sharing");
  try {
    makeSharedFolder(repo, folder);
  } catch (error) {
    throw cannot(`create '${folder}'`, error);
  }
  return withLock(storePath(repo, "sharing", "lock"), work, { waitMs: inHook ? 1000 : 60_000 });
}
