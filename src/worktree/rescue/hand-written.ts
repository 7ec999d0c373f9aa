import type { Repository } from "../../git/repository.js";
import type { StatusItem, Version } from "../../git/status.js";
import type { RenderedFiles } from "../rendered.js";
import { rescueSettings } from "./settings.js";
import { isFileOrLink, nameOf, WorkTree } from "./work-tree.js";

/**
 * Whether a rendered file holds uncommitted work. It does when, on disk or in the index, it has
 * text that no render wrote, and that text differs from HEAD.
 */
export async function isHandWritten(
  repo: Repository,
  item: StatusItem,
  rendered: RenderedFiles,
): Promise<boolean> {
  const { path, pathBytes, head, index } = item;
  if (rendered.isWorkingFile(path)) return false;
  const { maxFileSize } = rescueSettings(repo);
  const blobOf = async (version?: Version): Promise<Buffer | undefined> =>
    version && (await repo.objects.read(version.oid, maxFileSize))?.content;
  const tree = new WorkTree(repo);
  const name = nameOf(path, pathBytes);
  try {
    const stat = tree.stat(name);
    // It cannot be kept, and a warning at each save is due only if no render made it this large.
    if (stat && stat.size > maxFileSize) return !rendered.wasRendered(path);
    const onDisk = isFileOrLink(stat) ? tree.bytesOf(name, stat) : undefined;
    const staged = index?.oid === head?.oid ? undefined : await blobOf(index);
    const atHead = await blobOf(head);
    const committed = atHead ? await rendered.userText(atHead, path) : "";
    for (const content of [onDisk, staged]) {
      if (content && (await rendered.userText(content, path)) !== committed) return true;
    }
    return false;
  } catch {
    // The save goes on to name it among the files that it could not read.
    return true;
  }
}
