import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withWorkspace } from "../support/workspace.js";
import { Repository } from "./repository.js";

/**
 * Lends the same repository, except that every object written to it or fetched into it goes to a
 * throwaway folder. So content can be pushed and fetched without ever entering git's own store.
 */
export function withQuarantine<T>(
  repo: Repository,
  work: (quarantined: Repository) => Promise<T>,
): Promise<T> {
  return withWorkspace(({ folder }) => {
    const { layout, config, reporter, inHook } = repo;
    mkdirSync(join(folder, "pack"));
    borrowObjects(folder, layout.objectsDir);
    const env = { ...repo.env, GIT_OBJECT_DIRECTORY: folder };
    return work(new Repository({ ...layout, objectsDir: folder }, config, env, reporter, inHook));
  });
}

/** Lets git find, through one object folder, whatever another holds. */
export function borrowObjects(objectsDir: string, from: string): void {
  mkdirSync(join(objectsDir, "info"), { recursive: true });
  const quoted = from.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n");
  writeFileSync(join(objectsDir, "info", "alternates"), `"${quoted}"\n`);
}
