import { basename, isAbsolute, relative } from "node:path";
import type { Repository } from "../git/repository.js";
import type { ProjectionName } from "../formats/names.js";
import type { RenderResult } from "../formats/options.js";
import { render } from "../actions/render/render.js";
import { errorText, UserError } from "../support/errors.js";
import { plural } from "../support/text.js";
import { diagnostic, type Context } from "./context.js";

/** A path that the user can open from where they are. */
export function shownPath({ root, layout }: Repository, path: string): string {
  const fromTop = relative(root, path);
  return fromTop.startsWith("..") || isAbsolute(fromTop) ? path : relative(layout.cwd, path) || ".";
}

/** What a render did, in the words of its format. */
export function describeRender(repo: Repository, result: RenderResult): string[] {
  const {
    projection,
    added = [],
    files = [],
    removed = [],
    time = "",
    before,
    after,
    archived,
  } = result;
  const path = shownPath(repo, result.path);
  if (projection === "snapshot") {
    const place = path === basename(path) ? `./${path}` : path;
    const several = added.length > 1 ? `, ${added.length} entries added` : "";
    const saved = `📸 Snapshot saved to ${place} (${time})${several}`;
    const lines = added.length > 0 ? [saved] : [`Nothing new for ${place}`];
    if (result.git) lines.push(`Git: ${result.git}`);
    if (!archived) return lines;
    const moved = `Moved ${plural(archived.entries, "entry", "entries")} to ${shownPath(repo, archived.path)}`;
    return [...lines, archived.entries > 0 ? moved : "Nothing to archive"];
  }
  if (!result.changed) {
    return [`Nothing new for ${path}`];
  }
  if (projection === "conversations") {
    const report = (verb: string) => (file: string) => `${verb} ${shownPath(repo, file)}`;
    return [...files.map(report("Wrote")), ...removed.map(report("Removed"))];
  }
  if (projection === "memory" && before && after) {
    const growth = (unit: "lines" | "bytes"): string =>
      `${before[unit]} → ${after[unit]} ${unit} (+${after[unit] - before[unit]})`;
    return [
      `${path} updated. ${growth("lines")}, ${growth("bytes")}. Headline: '${result.headline}'`,
    ];
  }
  return [
    `✅ ${projection === "session" ? "Context" : "Quick start"} saved to ${path} [${time.slice(-8)}]`,
  ];
}

export function printHints({ err }: Context, { hints = [] }: RenderResult): void {
  for (const { message, hint } of hints) err.line(diagnostic("hint", message, hint));
}

/**
 * Renders after a save and says what was written. With `quiet`, only warnings are printed. A failure
 * is a warning too: a caller that saw an error would take the checkpoint for lost and save it again.
 */
export async function renderAfterSave(
  context: Context,
  names: readonly ProjectionName[],
  quiet: boolean,
): Promise<void> {
  const repo = await context.repo();
  context.out.flush();
  for (const name of names) {
    const result = await render(repo, name, { idle: false }).catch((error: unknown) => {
      const remedy = error instanceof UserError && error.hint ? `${error.hint}; ` : "";
      context.reporter.warn(
        `the checkpoint is saved, but '${name}' was not rendered: ${errorText(error)}`,
        `${remedy}'git checkpoint render ${name}' tries again`,
      );
    });
    if (!result) continue;
    // The save has just printed the git line.
    const lines = quiet ? [] : describeRender(repo, { ...result, git: undefined });
    for (const line of lines) context.out.line(line);
    context.out.flush();
    printHints(context, result);
  }
}
