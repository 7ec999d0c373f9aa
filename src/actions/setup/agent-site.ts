import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { Target } from "../../agents/set-up.js";
import { hasTrackedLink, isInWorkTree } from "../../git/paths.js";
import { homeFolder, type Repository } from "../../git/repository.js";
import { UserError } from "../../support/errors.js";
import { followLinks, readLimited } from "../../support/files.js";
import type { Plan } from "./plan.js";

/** Where agents are set up: a worktree, or the user's home. Paths are as a declaration gives them. */
export interface Site {
  repo: Repository;
  target: Target;
  scope: "worktree" | "user";
}

const MAX_SETTINGS_BYTES = 4 * 2 ** 20;
// Claude Code keeps the history of every project beside the user's MCP servers.
const MAX_USER_SETTINGS_BYTES = 64 * 2 ** 20;

export function siteOf(repo: Repository, global = false): Site {
  const target = { global, env: repo.env, home: homeFolder(repo.env) };
  return { repo, target, scope: global ? "user" : "worktree" };
}

/** The main worktree, as an agent finds it from a linked one. Undefined from anywhere else. */
export function mainWorktree({ repo: { layout }, target }: Site): string | undefined {
  const isLinked = layout.gitDir !== layout.commonDir && basename(layout.commonDir) === ".git";
  return isLinked && !target.global ? dirname(layout.commonDir) : undefined;
}

export function readAt({ repo, target }: Site, path: string): Buffer | null {
  const file = resolve(repo.root, path);
  const limit = target.global ? MAX_USER_SETTINGS_BYTES : MAX_SETTINGS_BYTES;
  return existsSync(file) ? readLimited(file, limit, `'${path}'`) : null;
}

export interface Edit {
  path: string;
  before: Buffer | null;
  after: Buffer | null;
  what: string;
  details?: string[];
}

export async function planEdit(plan: Plan, site: Site, edit: Edit): Promise<void> {
  const { path, before, after, what, details } = edit;
  const target = await targetOf(site, path);
  // An agent may later put credentials in the user's own files.
  const mode = site.target.global ? 0o600 : undefined;
  plan.write(resolve(site.repo.root, path), before, after, what, { target, details, mode });
}

/** Follows the user's own links. One that came with a clone must not lead a write outside. */
async function targetOf({ repo, target: { global } }: Site, path: string): Promise<string> {
  const { root, layout } = repo;
  const target = followLinks(resolve(root, path));
  if (global) return target;
  let existing = dirname(target);
  while (!existsSync(existing)) existing = dirname(existing);
  const real = realpathSync.native(existing);
  const staysInside = !layout.workTree || isInWorkTree(repo, real);
  if (staysInside || !(await hasTrackedLink(repo, path.split("/")[0] ?? path))) return target;
  throw new UserError(`'${path}' is behind a committed link that leads out of the work tree`, {
    hint: "replace the link, or edit its target by hand",
  });
}
