import type { Repository } from "../../git/repository.js";
import type { RescueStore } from "./store.js";

/** A blob from the rescue store, else from git's own. Null when neither has it. */
export async function readContent(
  repo: Repository,
  store: RescueStore,
  oid: string,
): Promise<Buffer | null> {
  return store.read(oid) ?? (await repo.objects.read(oid))?.content ?? null;
}
