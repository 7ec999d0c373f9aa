import { mkdirSync } from "node:fs";
import { openRepository, type Repository } from "./repository.js";
import { gitComplaint } from "./run.js";

/** Writes a ref and all its history to a file. */
export async function createBundle(repo: Repository, path: string, ref: string): Promise<void> {
  await repo.git(["bundle", "create", "--quiet", path, ref]);
}

/** Makes a bare repository in a new folder, and unpacks a bundle's objects into it. */
export async function unpackBundle(
  repo: Repository,
  bundle: { path: string; objectFormat: string },
  folder: string,
): Promise<{ unpacked: Repository; complaint?: string }> {
  mkdirSync(folder);
  // These variables would point git back at the user's repository.
  const local = (await repo.git(["rev-parse", "--local-env-vars"])).split("\n");
  const env = { ...Object.fromEntries(local.map((name) => [name, undefined])), GIT_DIR: folder };
  const format = `--object-format=${bundle.objectFormat}`;
  await repo.git(["init", "--quiet", "--bare", "--template=", format], { env });
  const { reporter } = repo;
  const unpacked = await openRepository({ cwd: folder, env: { ...repo.env, ...env }, reporter });
  const result = await unpacked.tryGit(["bundle", "unbundle", bundle.path]);
  return { unpacked, complaint: result.status === 0 ? undefined : gitComplaint(result) };
}
