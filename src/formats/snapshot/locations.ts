import { existsSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { PROJECT_VARIABLES } from "../../agents/list.js";
import { userStateDir, type Repository } from "../../git/repository.js";
import { sha256 } from "../../support/hash.js";
import { unique } from "../../support/lists.js";
import { FILE } from "./format.js";

// Where Claude.ai offers files for download.
const DOWNLOADS = "/mnt/user-data/outputs";

function isRootOrTemporary(folder: string): boolean {
  const temporary = [tmpdir(), "/tmp", "/var/tmp"].filter((path) => existsSync(path));
  return (
    dirname(folder) === folder || temporary.some((path) => realpathSync.native(path) === folder)
  );
}

/** Where snapshot.md goes: the first of these that can be written. */
export function snapshotLocations(repo: Repository): string[] {
  const { workTree, standalone, cwd } = repo.layout;
  const workspace = standalone ? PROJECT_VARIABLES.flatMap((name) => repo.env[name] || []) : [];
  const isUsable = (workTree !== null || standalone) && !isRootOrTemporary(cwd);
  const name = `${basename(repo.root).slice(0, 40)}-${sha256(repo.root).slice(0, 8)}`;
  const folders = [
    ...[workTree ?? [], workspace, isUsable ? cwd : [], DOWNLOADS]
      .flat()
      .filter((path) => existsSync(path)),
    join(userStateDir(repo.env), "git-checkpoint", "snapshots", name),
  ];
  return unique(folders.map((folder) => resolve(folder, FILE.path)));
}
