import { existsSync, realpathSync } from "node:fs";
import { agentNamed } from "../../agents/list.js";
import type { Payload } from "../../agents/payload.js";
import { isInside } from "../../git/paths.js";
import { openRepository, type Repository } from "../../git/repository.js";
import type { Environment } from "../../git/run.js";
import { isInitialised } from "../setup/initialised.js";

const real = (folder: string | undefined): string | undefined =>
  folder !== undefined && existsSync(folder) ? realpathSync.native(folder) : undefined;

/**
 * The repository that an event is about, if it is one that this hook serves. An agent may have moved
 * into another worktree of its project, which counts, or into some other folder, which never asked
 * for these hooks.
 */
export async function openFor(
  payload: Payload,
  global: boolean,
  env: Environment,
  open: (cwd: string | undefined) => Promise<Repository>,
): Promise<Repository | undefined> {
  const project = payload.roots ? await chooseRoot(payload, global, env) : real(payload.project);
  if (payload.roots && project === undefined) return undefined;
  const here = await open(real(payload.cwd) ?? project);
  let repo = here;
  if (project !== undefined && ![here.root, here.layout.cwd].includes(project)) {
    const { reporter, inHook } = here;
    const home = await openRepository({ cwd: project, env: here.env, reporter, inHook });
    if (home.layout.commonDir !== here.layout.commonDir) repo = home;
  }
  return !global || isInitialised(repo) ? repo : undefined;
}

/** A wrong guess would hand one repository's notes to work on another, so a tie gives none. */
async function chooseRoot(
  { agent, roots: given = [] }: Payload,
  global: boolean,
  env: Environment,
): Promise<string | undefined> {
  const roots = given.flatMap((root) => real(root) ?? []);
  // A project's hook runs in the root whose settings list it.
  const started = real(".") ?? "";
  const [own] = roots.filter((root) => isInside(root, started)).sort((a, b) => b.length - a.length);
  if (own !== undefined && !global) return own;
  const variable = agentNamed(agent).env.project;
  const named = roots.find((root) => root === real(variable && env[variable]));
  if (named !== undefined && !global) return named;
  const repos = await Promise.all(roots.map((cwd) => openRepository({ cwd, env })));
  const served = repos.filter(isInitialised).map(({ layout }) => layout.cwd);
  return served.length === 1 ? served[0] : served.find((root) => root === named);
}
