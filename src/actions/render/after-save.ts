import {
  configuredProjections,
  type ProjectionName,
  type RenderResult,
} from "../../formats/list.js";
import type { Repository } from "../../git/repository.js";
import { errorText, UserError } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import { isPrinted, render } from "./render.js";

export interface AfterSaveOptions {
  /** Renders these first, whatever the setting says. They come from `--render`. */
  also?: readonly ProjectionName[];
  /** Renders no other than this one. */
  only?: ProjectionName;
  /** True when a timer found nothing to save. The session's file then gets a new timestamp. */
  idle?: boolean;
  /** Is told of each render as it ends, so that its lines come before the next one's warnings. */
  onRendered?: (result: RenderResult) => void;
}

/**
 * Renders what `checkpoint.render` names, and returns the renders that succeeded. A failure is only
 * a warning: a caller that saw an error would take the checkpoint for lost and save it again.
 */
export async function renderAfterSave(
  repo: Repository,
  { also = [], only, idle = false, onRendered }: AfterSaveOptions = {},
): Promise<RenderResult[]> {
  const results: RenderResult[] = [];
  for (const name of unique([...also, ...configuredProjections(repo)])) {
    if (only && name !== only) continue;
    if (isPrinted(name, {})) {
      const hint = `run 'git checkpoint render ${name}' when you need it`;
      repo.reporter.warn(`'${name}' has no file to keep up to date`, hint);
      continue;
    }
    const result = await render(repo, name, { idle }).catch((error: unknown) => {
      const saved = idle ? "" : "the checkpoint is saved, but ";
      const remedy = error instanceof UserError && error.hint ? `${error.hint}; ` : "";
      repo.reporter.warn(
        `${saved}'${name}' was not rendered: ${errorText(error)}`,
        `${remedy}'git checkpoint render ${name}' tries again`,
      );
    });
    if (!result) continue;
    results.push(result);
    onRendered?.(result);
  }
  return results;
}
