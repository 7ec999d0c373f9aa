import type { Repository } from "./repository.js";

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
