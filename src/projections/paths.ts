import type { Repository } from "../git/repository.js";

/** Tells whether a path, from the top of the work tree, is one of the files that `render` writes. */
export function projectionMatcher(_repo: Repository): (path: string) => boolean {
  return (path) => path === "snapshot.md";
}
