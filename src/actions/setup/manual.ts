import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { isInside } from "../../git/paths.js";
import { homeFolder, type Repository } from "../../git/repository.js";
import { htmlHelpFolder } from "../../git/setup.js";
import { writeFileAtomic } from "../../support/atomic-write.js";
import { readIfExists } from "../../support/files.js";
import { programPath } from "../../support/programs.js";
import { readRaw, toRaw } from "./block.js";
import type { Plan } from "./plan.js";
import { scriptPath } from "./runner.js";

// Git answers `git checkpoint --help` itself, from a man page or an HTML page, and never runs us.

const MAN_RECEIPT = "manual";
const HTML_RECEIPT = "html-manual";
const PAGE = "git-checkpoint.html";
const HEAD = `<!doctype html>
<!-- Written by 'git checkpoint init'. -->
<meta charset="utf-8"><title>git-checkpoint(1)</title><pre style="white-space: pre-wrap">
`;

export async function planManual(plan: Plan, manual: string): Promise<void> {
  const usual = process.platform === "win32" ? "html" : "man";
  const isHtml = /^(html|web)$/.test(plan.repo.config.text("help.format") ?? usual);
  return isHtml ? planHtmlPage(plan, manual) : planManPage(plan, manual);
}

/** npm no longer links manuals. For each `<prefix>/bin` on PATH, man searches `<prefix>/share/man`. */
function planManPage(plan: Plan, page: string): void {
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
    writeFileAtomic(scriptPath(repo, MAN_RECEIPT), `${link}\n`);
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
  return folders.find((folder) => isAbsolute(folder) && canMake(join(folder, "man1")));
}

const canMake = (folder: string): boolean =>
  fs.existsSync(folder) ? isWritable(folder) : canMake(dirname(folder));

/** Git opens a page only from the folder that holds its own. Ours is the reference beside the manual. */
async function planHtmlPage(plan: Plan, manual: string): Promise<void> {
  const { repo } = plan;
  const folder = await htmlHelpFolder(repo);
  const path = resolve(repo.root, folder, PAGE);
  const before = readRaw(path);
  if (before !== null && !before.startsWith(HEAD)) return;
  const reference = readRaw(join(dirname(manual), "commands.md"));
  if (reference === null || !isWritable(dirname(path))) {
    if (before !== null) return;
    const message = `'git checkpoint --help' needs a page in '${folder}', which init cannot write to; use 'git checkpoint -h'`;
    return void plan.tasks.push({ message });
  }
  const page = `${HEAD}${reference.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</pre>\n`;
  plan.write(path, before, page, "the manual, for 'git checkpoint --help'");
  if (before !== null) return;
  const receipt = scriptPath(repo, HTML_RECEIPT);
  plan.write(receipt, readRaw(receipt), toRaw(path), "where it went");
}

function isWritable(folder: string): boolean {
  try {
    // Windows answers from a folder's attributes, and not from who may write there.
    if (process.platform === "win32") fs.rmdirSync(fs.mkdtempSync(join(folder, "checkpoint-")));
    else fs.accessSync(folder, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Removes a page only where this repository's `init` put it there. */
export function planManualRemoval(plan: Plan): void {
  const receipt = (name: string): string => String(readIfExists(scriptPath(plan.repo, name)) ?? "");
  const [link = ""] = receipt(MAN_RECEIPT).split("\n");
  const isOurLink =
    basename(link) === "git-checkpoint.1" &&
    fs.lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink();
  if (isOurLink) plan.add("removed", link, "the manual", () => fs.unlinkSync(link));
  const path = receipt(HTML_RECEIPT);
  const page = path.endsWith(PAGE) ? readRaw(path) : null;
  if (page?.startsWith(HEAD)) plan.write(path, page, null, "the manual");
}
