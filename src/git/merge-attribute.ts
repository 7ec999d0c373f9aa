import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withScratchFolder } from "../support/workspace.js";
import type { Repository } from "./repository.js";

/**
 * Those of some paths that would have a `merge` attribute if `info/attributes` held the given text.
 * Git cannot be told to skip that file, so it is asked through an empty repository that has it.
 */
export function pathsWithMergeAttribute(
  repo: Repository,
  paths: readonly string[],
  infoAttributes: Buffer,
): Promise<string[]> {
  return withScratchFolder(async (folder) => {
    const env = { GIT_DIR: folder, GIT_COMMON_DIR: undefined, GIT_INDEX_FILE: undefined };
    await repo.git(["init", "--quiet", "--bare", "--template="], {
      env: { ...env, GIT_WORK_TREE: undefined },
    });
    mkdirSync(join(folder, "info"), { recursive: true });
    writeFileSync(join(folder, "info", "attributes"), infoAttributes);
    const userFile = repo.config.text("core.attributesFile");
    const listing = await repo.git(["check-attr", "-z", "--stdin", "merge"], {
      input: paths.map((path) => `${path}\0`).join(""),
      env: { ...env, GIT_WORK_TREE: repo.root },
      config: ["core.bare=false", ...(userFile ? [`core.attributesFile=${userFile}`] : [])],
    });
    const words = listing.split("\0");
    return paths.filter((_, at) => words[3 * at + 2] !== "unspecified");
  });
}
