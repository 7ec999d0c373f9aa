import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { isInside } from "../../git/paths.js";
import { homeFolder, type Repository } from "../../git/repository.js";
import { writeFileAtomic } from "../../support/atomic-write.js";
import { readIfExists } from "../../support/files.js";
import { programPath } from "../../support/programs.js";
import type { Plan } from "./plan.js";
import { scriptPath } from "./runner.js";

// `git checkpoint --help` runs `man git-checkpoint`, and npm no longer links manuals. For each
// `<prefix>/bin` on PATH, man searches `<prefix>/share/man`.

const RECEIPT = "manual";

export function planManual(plan: Plan, page: string): void {
  const { repo } = plan;
  const man = programPath("man", repo.env);
  const found = spawnSync(man, ["-w", "git-checkpoint"], { env: repo.env, windowsHide: true });
  if (found.status === 0) return;
  const folder = found.error || !fs.existsSync(page) ? undefined : manualFolder(repo);
  if (folder === undefined) {
    const message = "'git checkpoint --help' cannot find the manual here; use 'git checkpoint -h'";
    return void plan.tasks.push({ message });
  }
  const link = join(folder, "man1", "git-checkpoint.1");
  if (fs.existsSync(link)) return;
  plan.add("created", link, "the manual, for 'git checkpoint --help'", () => {
    fs.mkdirSync(dirname(link), { recursive: true });
    // A link that is there leads to an install that has gone.
    fs.rmSync(link, { force: true });
    fs.symlinkSync(page, link);
    writeFileAtomic(scriptPath(repo, RECEIPT), `${link}\n`);
  });
}

function manualFolder({ env }: Repository): string | undefined {
  const bins = (env.PATH ?? "").split(delimiter).filter((path) => basename(path) === "bin");
  const ours = bins.filter((bin) => fs.existsSync(join(bin, "git-checkpoint")));
  const isPersonal = (path: string): boolean => isInside(homeFolder(env), path);
  const listed = env.MANPATH?.split(delimiter) ?? [""];
  // Without an empty item, MANPATH is all that man searches.
  const folders = listed.includes("")
    ? [...ours, ...bins.filter(isPersonal)].map((bin) => join(bin, "..", "share", "man"))
    : listed.filter(isPersonal);
  return folders.find((folder) => isAbsolute(folder) && isWritable(join(folder, "man1")));
}

function isWritable(path: string): boolean {
  if (!fs.existsSync(path)) return isWritable(dirname(path));
  try {
    fs.accessSync(path, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Removes the manual only where this repository's `init` put it there. */
export function planManualRemoval(plan: Plan): void {
  const receipt = String(readIfExists(scriptPath(plan.repo, RECEIPT)) ?? "");
  const [link = ""] = receipt.split("\n");
  if (basename(link) !== "git-checkpoint.1") return;
  if (!fs.lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  plan.add("removed", link, "the manual", () => fs.unlinkSync(link));
}
