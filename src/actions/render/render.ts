import type { Repository } from "../../git/repository.js";
import type { ProjectionName } from "../../formats/names.js";
import type { RenderOptions, RenderResult } from "../../formats/options.js";
import type { Outcome } from "../../formats/update.js";

/** Brings a projection up to date with the log. */
export async function render(
  repo: Repository,
  projection: ProjectionName,
  options: RenderOptions = {},
): Promise<RenderResult> {
  // Git starts up while the Markdown libraries load.
  repo.objects.start();
  return { projection, ...(await dispatch(repo, projection, options)) };
}

async function dispatch(
  repo: Repository,
  name: ProjectionName,
  options: RenderOptions,
): Promise<Outcome> {
  if (name === "snapshot")
    return (await import("../../formats/snapshot/render.js")).renderSnapshot(repo, options);
  if (name === "memory")
    return (await import("../../formats/memory/render.js")).renderMemory(repo, options);
  if (name === "conversations") return conversations(repo, options);
  return (await import("../../formats/session/render.js")).renderSession(repo, name, options);
}

async function conversations(repo: Repository, options: RenderOptions): Promise<Outcome> {
  const { renderConversations } = await import("../../formats/conversations/render.js");
  const { path, files, removed, text } = await renderConversations(repo, options);
  const changed = files.length + removed.length > 0;
  return {
    path,
    changed,
    files,
    removed,
    content: text === undefined ? undefined : Buffer.from(text),
  };
}
