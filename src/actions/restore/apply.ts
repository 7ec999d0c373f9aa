import * as fs from "node:fs";
import { fromRoot } from "../../git/paths.js";
import type { Repository } from "../../git/repository.js";
import { replaceFile } from "../../support/atomic-write.js";
import { errorText, UserError } from "../../support/errors.js";
import { tryUnlink } from "../../support/files.js";
import { unique } from "../../support/lists.js";
import { ownerIsDead, ownerTag } from "../../support/owner.js";
import { ChangedMeanwhile, requireUnchanged } from "../../support/rename.js";
import {
  isSafeName,
  MODE,
  nameOf,
  parentOf,
  WorkTree,
  type DiskFile,
} from "../../worktree/rescue/work-tree.js";
import type { Step } from "./step.js";

const TEMPORARY = ".restore.checkpoint-tmp-";

/** Carries out a plan. A step that fails becomes a skip, and the others still happen. */
export function applySteps(repo: Repository, steps: readonly Step[]): Step[] {
  const failures = new Map<Step, string>();
  // Deletions go first: a file may have to give way to a folder, or a folder to a file.
  for (const action of ["delete", "write"]) {
    for (const step of steps.filter((each) => each.action === action)) {
      try {
        // Each step looks afresh, since the one before may have made a link.
        applyStep(repo, new WorkTree(repo), step);
      } catch (error) {
        failures.set(step, describeFailure(error));
      }
    }
  }
  return steps.map((step) =>
    failures.has(step) ? { ...step, action: "skip", note: failures.get(step) } : step,
  );
}

/** Removes the half-written files that a killed restore or rewind left beside some names. */
export function sweepLeftovers(repo: Repository, names: readonly string[]): void {
  const tree = new WorkTree(repo);
  for (const folder of unique(names.filter(isSafeName).map(parentOf))) {
    try {
      if (folder !== "" && !tree.stat(folder)?.isDirectory()) continue;
      for (const child of fs.readdirSync(tree.locate(folder), "latin1")) {
        if (!child.startsWith(TEMPORARY) || !ownerIsDead(child.slice(TEMPORARY.length))) continue;
        tryUnlink(tree.locate(`${folder}/${child}`));
      }
    } catch {
      // The step for a file in a folder that cannot be read reports it.
    }
  }
}

function describeFailure(error: unknown): string {
  if (error instanceof ChangedMeanwhile) return "it changed while the command ran";
  const hint = error instanceof UserError && error.hint;
  return errorText(error) + (hint ? `; ${hint}` : "");
}

function applyStep(repo: Repository, tree: WorkTree, { name, current, target }: Step): void {
  if (tree.obstacleAbove(name) !== null) throw new Error("a folder above it is a file or a link");
  const expected = current?.content ?? null;
  if (target) return write(tree, name, target, expected);
  requireUnchanged(name, expected, contentOf(tree, name));
  fs.unlinkSync(tree.locate(name));
  const here = `${nameOf(fromRoot(repo, repo.layout.cwd))}/`;
  // Like git, remove the folders that this empties, but not the one that the user is in.
  for (let up = parentOf(name); up !== "" && !here.startsWith(`${up}/`); up = parentOf(up)) {
    if (fs.readdirSync(tree.locate(up)).length > 0) break;
    fs.rmdirSync(tree.locate(up));
  }
}

const contentOf = (tree: WorkTree, name: string): Buffer | null => tree.read(name)?.content ?? null;

/** The rename replaces a link rather than following it, and a kill never leaves half a file. */
function write(
  tree: WorkTree,
  name: string,
  { version, content }: DiskFile,
  expected: Buffer | null,
): void {
  const folder = parentOf(name);
  fs.mkdirSync(tree.locate(folder), { recursive: true });
  if (tree.stat(name)?.isDirectory()) removeEmptyFolders(tree, name);
  replaceFile(tree.locate(name), content, {
    temporary: tree.locate(`${folder && `${folder}/`}${TEMPORARY}${ownerTag()}`),
    symlink: version.mode === MODE.link,
    mode: version.permissions === undefined ? undefined : version.permissions & 0o777,
    createMode: version.mode === MODE.executable ? 0o777 : 0o666,
    expected,
    read: () => contentOf(tree, name),
  });
}

function removeEmptyFolders(tree: WorkTree, folder: string): void {
  for (const child of fs.readdirSync(tree.locate(folder), "latin1")) {
    const name = `${folder}/${child}`;
    if (tree.stat(name)?.isDirectory()) removeEmptyFolders(tree, name);
  }
  fs.rmdirSync(tree.locate(folder));
}
