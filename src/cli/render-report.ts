import { isAbsolute, relative } from "node:path";
import { formatNamed, type RenderResult } from "../formats/list.js";
import type { Repository } from "../git/repository.js";
import { diagnostic, type Context } from "./context.js";

/** A path that the user can open from where they are. */
export function shownPath({ root, layout }: Repository, path: string): string {
  const fromTop = relative(root, path);
  return fromTop.startsWith("..") || isAbsolute(fromTop) ? path : relative(layout.cwd, path) || ".";
}

/** What a render did, in the words of its format. */
export function describeRender(repo: Repository, result: RenderResult): string[] {
  return formatNamed(result.projection).report(result, (path) => shownPath(repo, path));
}

export function printHints({ err }: Context, { hints = [] }: RenderResult): void {
  for (const { message, hint } of hints) err.line(diagnostic("hint", message, hint));
}
