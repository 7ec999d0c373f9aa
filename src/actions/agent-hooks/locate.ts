import { existsSync, realpathSync } from "node:fs";
import type { Payload } from "../../agents/payload.js";
import { openRepository, type Repository } from "../../git/repository.js";

/**
 * The repository that an event is about. An agent may have moved into another worktree of its
 * project, which counts, or into some other folder, which never asked for these hooks.
 */
export async function openFor(
  payload: Payload,
  open: (cwd: string | undefined) => Promise<Repository>,
): Promise<Repository> {
  const [cwd, project] = [payload.cwd, payload.project].map((folder) =>
    folder !== undefined && existsSync(folder) ? realpathSync.native(folder) : undefined,
  );
  const here = await open(cwd ?? project);
  if (project === undefined || [here.root, here.layout.cwd].includes(project)) return here;
  const { env, reporter, inHook } = here;
  const home = await openRepository({ cwd: project, env, reporter, inHook });
  return home.layout.commonDir === here.layout.commonDir ? here : home;
}
