import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { STALE_LOCK_MS } from "../../git/refs.js";
import type { Repository } from "../../git/repository.js";
import { gitVersion } from "../../git/setup.js";
import { NOTES_REF } from "../../log/refs.js";
import { sleep } from "../../support/time.js";
import { byFix, type Checked, type Observed } from "./finding.js";
import { filesUnder } from "./ref-files.js";

// The oldest git that the tests have been run on.
const OLDEST_GIT = "2.37";

function isAtLeast(version: string, oldest: string): boolean {
  const rank = (text: string): number => {
    const [major = 0, minor = 0] = text.split(".", 2).map(Number);
    return major * 1000 + minor;
  };
  return rank(version) >= rank(oldest);
}

export async function checkVersions(repo: Repository): Promise<Checked> {
  const git = await gitVersion(repo);
  const { node } = process.versions;
  const found: Observed[] = [];
  if (!isAtLeast(git, OLDEST_GIT)) {
    found.push({ message: `git ${git} is too old`, remedy: `install git ${OLDEST_GIT} or later` });
  }
  if (!isAtLeast(node, node.startsWith("20.") ? "20.15" : "22.2")) {
    found.push({ message: `Node ${node} is too old`, remedy: "install Node 20.15, 22.2 or later" });
  }
  return { summary: `git ${git}, Node ${node}`, found };
}

// A live git holds a lock for far less than this.
const WATCH_MS = 1000;

export async function checkLocks(repo: Repository): Promise<Checked> {
  const { commonDir } = repo.layout;
  const below = (folder: string): string[] =>
    filesUnder(repo, folder).filter((name) => name.endsWith(".lock"));
  const ours = [
    ...["refs/checkpoints", "logs/refs/checkpoints"].flatMap(below),
    ...[`${NOTES_REF}.lock`, `logs/${NOTES_REF}.lock`],
  ];
  const changedAt = (path: string): number | undefined =>
    statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  const locks = [...ours, "packed-refs.lock", "reftable/tables.list.lock"].flatMap((name) => {
    const path = join(commonDir, name);
    const since = changedAt(path);
    return since === undefined ? [] : { path, since, isOurs: ours.includes(name) };
  });
  if (locks.length > 0) await sleep(WATCH_MS);
  const stuck = locks.filter(({ path, since }) => changedAt(path) === since);
  const found = stuck.map(({ path, since, isOurs }): Observed => {
    const message = `the lock '${path}' has not been released`;
    // Git's own locks guard the user's refs too, so they are only ever named.
    if (!isOurs || Date.now() - since < STALE_LOCK_MS) {
      return { message, remedy: "remove that file if no git is running" };
    }
    return { message, remedy: byFix("remove it"), fix: () => rmSync(path, { force: true }) };
  });
  return { summary: "none is stale", found };
}
