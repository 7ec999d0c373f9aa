import { formatNamed, projectionMatcher } from "../../formats/list.js";
import type { ProjectionName, RenderOptions, RenderResult } from "../../formats/list.js";
import type { Repository } from "../../git/repository.js";

/** Brings a projection up to date with the log. */
export async function render(
  repo: Repository,
  projection: ProjectionName,
  options: RenderOptions = {},
): Promise<RenderResult> {
  const format = formatNamed(projection);
  // Git starts up while the Markdown libraries load.
  repo.objects.start();
  return { projection, ...(await format.render(repo, options, projectionMatcher(repo))) };
}
