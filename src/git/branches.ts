import { existsSync } from "node:fs";
import { join } from "node:path";
import { tryReadText } from "../support/files.js";
import { sha256 } from "../support/hash.js";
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

/** The branches, here and on remotes, that hold a commit. `oid` is a hash. */
export async function branchesHolding(
  repo: Repository,
  oid: string,
): Promise<{ ref: string; tip: string }[]> {
  const options = ["--format=%(refname) %(objectname) %(symref)", `--contains=${oid}`];
  const listing = await repo.git(["for-each-ref", ...options, "refs/heads", "refs/remotes"]);
  return listing.split("\n").flatMap((line) => {
    const [ref = "", tip, target] = line.split(" ");
    return tip && !target ? { ref, tip } : [];
  });
}

/** The branch that a remote's HEAD names, as far as this clone knows. */
export async function remoteDefaultBranch(
  repo: Repository,
  remote: string,
): Promise<string | undefined> {
  const folder = `refs/remotes/${remote}/`;
  const { commonDir } = repo.layout;
  const target = existsSync(join(commonDir, "reftable"))
    ? (await repo.tryGit(["symbolic-ref", "--quiet", `${folder}HEAD`])).stdout.toString()
    : (tryReadText(join(commonDir, folder, "HEAD")) ?? "").replace(/^ref: /, "");
  return target.startsWith(folder) ? target.slice(folder.length).trim() : undefined;
}

export interface ListedBranch {
  name: string;
  oid: string;
  isCurrent: boolean;
  /** Empty when it has none. */
  upstream: string;
  /** In git's words, such as `ahead 2` or `gone`. Empty when it is level with its upstream. */
  distance: string;
}

const FORMAT =
  "%(HEAD)%00%(refname:lstrip=2)%00%(objectname)%00%(upstream:short)%00%(upstream:track,nobracket)";

/** The local branches, starting with the one that was last committed to. */
export async function branchesByRecency(repo: Repository): Promise<ListedBranch[]> {
  if (repo.layout.standalone) return [];
  const options = ["--sort=-committerdate", `--format=${FORMAT}`];
  const { stdout } = await repo.tryGit(["for-each-ref", ...options, "refs/heads"]);
  const lines = stdout.toString().split("\n").filter(Boolean);
  return lines.map((line) => {
    const [mark, name = "", oid = "", upstream = "", distance = ""] = line.split("\0");
    return { name, oid, isCurrent: mark === "*", upstream, distance };
  });
}

/** A hash that changes when any branch, tag or remote-tracking branch does. */
export async function hashOfRefs(repo: Repository): Promise<string> {
  return sha256(await repo.git(["for-each-ref", "refs/heads", "refs/tags", "refs/remotes"]));
}
