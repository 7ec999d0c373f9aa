import { existsSync, rmSync } from "node:fs";
import { clearReflogs } from "../../git/reflog.js";
import { listRefs } from "../../git/refs.js";
import type { Repository } from "../../git/repository.js";
import { dropIndex } from "../../log/index/store.js";
import { rebuildNotes } from "../../log/notes.js";
import { LOG_REF, NOTES_REF, PULLED_REFS } from "../../log/refs.js";
import { storePath } from "../../stores/paths.js";
import { writeFileAtomic } from "../../support/atomic-write.js";

const marker = (repo: Repository, logs: "private" | "pulled"): string =>
  storePath(repo, "sharing", `${logs}-rewritten`);

/** Call before a ref is rewritten. If we are killed, the next push, pull or purge clears up. */
export function noteRewrite(repo: Repository, logs: "private" | "pulled" = "pulled"): void {
  writeFileAtomic(marker(repo, logs), "");
}

/** After a rewrite, removes the old text from the index, the notes and our reflogs. */
export async function clearTraces(repo: Repository): Promise<void> {
  const markers = [marker(repo, "private"), marker(repo, "pulled")];
  if (repo.inHook || !markers.some(existsSync)) return;
  dropIndex(repo);
  await rebuildNotes(repo);
  // The private log's reflog can repair it, so nothing that a remote does may cost it that.
  const own = existsSync(marker(repo, "private")) ? [LOG_REF] : [];
  const refs = [...(await listRefs(repo, ...own, PULLED_REFS, NOTES_REF)).keys()];
  await clearReflogs(repo, refs);
  for (const path of markers) rmSync(path, { force: true });
}
