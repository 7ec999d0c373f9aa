import { utimesSync } from "node:fs";
import { join } from "node:path";
import { PROJECT } from "./environment.mjs";
import { scratchFolder, type Scratch } from "./scratch.js";

export const STORED_CLONE = join(PROJECT, "fixtures/format-1-extended");

/** The fixture grows older, and its kept files must not expire for that. */
export const neverExpire = (repo: Scratch) => repo.git("config", "checkpoint.rescueDays", "100000");

/** A working clone as the second release left it, with every store that ordinary use fills. */
export async function storedClone() {
  const repo = scratchFolder();
  const { status, stderr } = await repo.exec("tar", "-xzf", "-", {
    input: repo.bytes(`${STORED_CLONE}.tar.gz`),
  });
  if (status !== 0) throw new Error(stderr);
  await neverExpire(repo);
  // The receipts name paths that `uninstall` would delete, so they must not lead out of the scratch.
  const [project, home] = [repo.dir, repo.home].map((path) => path.replaceAll("\\", "/"));
  const now = new Date();
  for (const name of Object.keys(repo.fingerprints(".", /^\.git[\\/]objects/))) {
    const text = repo.read(name);
    if (text.includes("/home/dev") && !text.includes("\0")) {
      repo.write(
        name,
        text.replace(/\/home\/dev(\/project)?/g, (_, inner) => (inner ? project : home)),
      );
    }
    // A pack that is newer than its index counts as damaged.
    utimesSync(repo.path(name), now, now);
  }
  return repo;
}
