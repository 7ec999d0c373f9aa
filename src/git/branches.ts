import type { Repository } from "./repository.js";

export function remoteNames({ config }: Repository): string[] {
  return config.names().flatMap((name) => /^remote\.(.+)\.url$/.exec(name)?.[1] ?? []);
}

export interface BranchRef {
  oid: string;
  isRemote: boolean;
}

/** The commits that a branch is at: here first, and then on each remote. */
export async function branchRefs(repo: Repository, branch: string): Promise<BranchRef[]> {
  // Git would read these as part of a revision, and no branch's name has them.
  if (/[~^:?*[\\]|@\{|\.\./.test(branch)) return [];
  const folders = ["heads", ...remoteNames(repo).map((remote) => `remotes/${remote}`)];
  const oids = await Promise.all(folders.map((at) => repo.objects.resolve(`refs/${at}/${branch}`)));
  return oids.flatMap((oid, at) => (oid ? { oid, isRemote: at > 0 } : []));
}
