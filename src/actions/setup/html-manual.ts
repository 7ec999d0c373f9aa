import { accessSync, constants, mkdtempSync, rmdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Repository } from "../../git/repository.js";
import { htmlHelpFolder } from "../../git/setup.js";
import { readIfExists } from "../../support/files.js";
import { readRaw, toRaw } from "./block.js";
import type { Plan } from "./plan.js";
import { scriptPath } from "./runner.js";

// With `help.format=html`, `git checkpoint --help` never runs us. Git opens a page from the folder
// that holds its own, and looks nowhere else.

const PAGE = "git-checkpoint.html";
const RECEIPT = "html-manual";
const HEAD = `<!doctype html>
<!-- Written by 'git checkpoint init'. -->
<meta charset="utf-8"><title>git-checkpoint(1)</title><pre style="white-space: pre-wrap">
`;

export function helpIsHtml({ config }: Repository): boolean {
  const usual = process.platform === "win32" ? "html" : "man";
  return /^(html|web)$/.test(config.text("help.format") ?? usual);
}

/** Puts the command reference, which is beside the manual, where git looks for it. */
export async function planHtmlManual(plan: Plan, manual: string): Promise<void> {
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
  const receipt = scriptPath(repo, RECEIPT);
  plan.write(receipt, readRaw(receipt), toRaw(path), "where it went");
}

/** Removes the page only where this repository's `init` put it there. */
export function planHtmlManualRemoval(plan: Plan): void {
  const path = readIfExists(scriptPath(plan.repo, RECEIPT))?.toString();
  const page = path?.endsWith(PAGE) ? readRaw(path) : null;
  if (path && page?.startsWith(HEAD)) plan.write(path, page, null, "the manual");
}

function isWritable(folder: string): boolean {
  try {
    // Windows answers from a folder's attributes, and not from who may write there.
    if (process.platform === "win32") rmdirSync(mkdtempSync(join(folder, "checkpoint-")));
    else accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
