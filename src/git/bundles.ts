import { mkdirSync } from "node:fs";
import { borrowObjects } from "./quarantine.js";
import { openRepository, type Repository } from "./repository.js";
import { gitComplaint, type Environment } from "./run.js";

/**
 * Writes some commits and all their history to a file, each under a ref's name. Git bundles only
 * refs that exist, so they are made in a repository of their own, in a new folder.
 */
export async function createBundle(
  repo: Repository,
  path: string,
  refs: ReadonlyMap<string, string>,
  folder: string,
): Promise<void> {
  const stage = await createBare(repo, folder, repo.layout.objectFormat);
  borrowObjects(stage.layout.objectsDir, repo.layout.objectsDir);
  const input = [...refs].map(([ref, commit]) => `create ${ref} ${commit}\n`).join("");
  await stage.git(["update-ref", "--stdin"], { input });
  await stage.git(["bundle", "create", "--quiet", path, ...refs.keys()]);
}

/** Makes a bare repository in a new folder, and unpacks a bundle's objects into it. */
export async function unpackBundle(
  repo: Repository,
  bundle: { path: string; objectFormat: string },
  folder: string,
): Promise<{ unpacked: Repository; complaint?: string }> {
  const unpacked = await createBare(repo, folder, bundle.objectFormat);
  const result = await unpacked.tryGit(["bundle", "unbundle", bundle.path]);
  return { unpacked, complaint: result.status === 0 ? undefined : gitComplaint(result) };
}

/** Opens a git directory other than the user's. */
export async function openBare(repo: Repository, folder: string): Promise<Repository> {
  const env = { ...repo.env, ...(await pointedAt(repo, folder)) };
  return openRepository({ cwd: folder, env, reporter: repo.reporter });
}

async function createBare(repo: Repository, folder: string, hash: string): Promise<Repository> {
  mkdirSync(folder);
  const env = await pointedAt(repo, folder);
  await repo.git(["init", "--quiet", "--bare", "--template=", `--object-format=${hash}`], { env });
  return openRepository({ cwd: folder, env: { ...repo.env, ...env }, reporter: repo.reporter });
}

async function pointedAt(repo: Repository, folder: string): Promise<Environment> {
  // These variables would point git back at the user's repository.
  const local = (await repo.git(["rev-parse", "--local-env-vars"])).split("\n");
  return { ...Object.fromEntries(local.map((name) => [name, undefined])), GIT_DIR: folder };
}
