import { existsSync, rmSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { listRefs } from "../../git/refs.js";
import type { Repository } from "../../git/repository.js";
import { dropIndex } from "../../log/index/store.js";
import { rebuildNotes } from "../../log/notes.js";
import { LOG_REF, NOTES_REF, PULLED_REFS } from "../../log/refs.js";
import { writeFileAtomic } from "../../support/files.js";
import { chunksOf } from "../../support/lists.js";
import { sharingFolder } from "./lock.js";

const marker = (repo: Repository, logs: "private" | "pulled"): string =>
  join(sharingFolder(repo), `${logs}-rewritten`);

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
  for (const batch of chunksOf(refs, 100)) {
    const expire = (...names: string[]): Promise<unknown> =>
      repo.git(["reflog", "expire", "--expire=all", ...names], {
        config: [`core.hooksPath=${devNull}`],
      });
    // Git fails on a ref that has no reflog, as in a mirror.
    await expire(...batch).catch(async () => {
      for (const ref of batch) {
        if ((await repo.tryGit(["reflog", "exists", ref])).status === 0) await expire(ref);
      }
    });
  }
  for (const path of markers) rmSync(path, { force: true });
}
