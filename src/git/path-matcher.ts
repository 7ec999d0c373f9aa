import { resolve } from "node:path";
import { UserError } from "../support/errors.js";
import { fromRoot, isInside } from "./paths.js";
import type { Repository } from "./repository.js";

/** Tests paths from the top of the work tree against a file, folder or pattern that a user typed. */
export function pathMatcher(repo: Repository, given: string): (path: string) => boolean {
  const absolute = resolve(repo.layout.cwd, given);
  if (!isInside(repo.root, absolute)) {
    throw new UserError(`'${given}' is outside the work tree`, { hint: "name a path inside it" });
  }
  const wanted = fromRoot(repo, absolute);
  return (path) =>
    wanted === "" || path === wanted || path.startsWith(`${wanted}/`) || fits(path, wanted);
}

/** As in a pathspec, `*` stands for anything, slashes included. */
function fits(path: string, pattern: string): boolean {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();
  if (last === undefined || !path.startsWith(first)) return false;
  let at = first.length;
  for (const part of middle) {
    const found = path.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return path.length - last.length >= at && path.endsWith(last);
}
