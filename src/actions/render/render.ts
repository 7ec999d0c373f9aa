import { formatNamed, projectionMatcher } from "../../formats/list.js";
import type { ProjectionName, RenderOptions, RenderResult } from "../../formats/list.js";
import type { Repository } from "../../git/repository.js";

/** Whether a render writes nothing, and gives its text to the caller instead. */
export function isPrinted(projection: ProjectionName, { stdout, output }: RenderOptions): boolean {
  return !!stdout || (output === undefined && !!formatNamed(projection).printsByDefault);
}

/** Brings a projection up to date with the log. */
export async function render(
  repo: Repository,
  projection: ProjectionName,
  options: RenderOptions = {},
): Promise<RenderResult> {
  const format = formatNamed(projection);
  const given = isPrinted(projection, options) ? { ...options, stdout: true } : options;
  // Git starts up while the Markdown libraries load.
  repo.objects.start();
  return { projection, ...(await format.render(repo, given, projectionMatcher(repo))) };
}
