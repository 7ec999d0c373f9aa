import type { Repository } from "../../git/repository.js";
import type { StatusItem } from "../../git/status.js";
import { isUnedited, renderedRanges } from "../../projections/markers.js";
import { configuredPath, FILES, fromRoot, type FileProjection } from "../../projections/paths.js";
import { decodeText } from "../../support/text.js";
import { rescueSettings } from "./settings.js";
import { isFileOrLink, nameOf, WorkTree } from "./work-tree.js";

const ANY_MARKER = "<!-- git-checkpoint ";
const MEMORY_MARKER = `${ANY_MARKER}memory `;

/**
 * Whether a file with a projection's name is the user's work all the same: we never rendered into
 * it, or it is a MEMORY.md, which people write in too, and their part of it has changed.
 */
export async function isHandWritten(repo: Repository, item: StatusItem): Promise<boolean> {
  const isMemory = /(^|\/)MEMORY\.md$/.test(item.path) || item.path === placeOf(repo, "memory");
  const names = Object.keys(FILES) as FileProjection[];
  if (!isMemory && !names.some((name) => item.path === placeOf(repo, name))) return false;
  const { maxFileSize } = rescueSettings(repo);
  const tree = new WorkTree(repo);
  const name = nameOf(item.path, item.pathBytes);
  try {
    const stat = tree.stat(name);
    if (!isFileOrLink(stat) || stat.size > maxFileSize) return false;
    const content = tree.bytesOf(name, stat);
    if (!content.includes(isMemory ? MEMORY_MARKER : ANY_MARKER)) return true;
    if (!isMemory) return false;
    const base = item.head && (await repo.objects.read(item.head.oid, maxFileSize));
    return ownWords(content) !== (base ? ownWords(base.content) : "");
  } catch {
    // The save goes on to name it among the files that it could not read.
    return true;
  }
}

const placeOf = (repo: Repository, name: FileProjection): string =>
  fromRoot(repo, configuredPath(repo, name) ?? FILES[name].path);

/** A MEMORY.md without what rendering adds: its blocks, the blank lines round them and a title. */
function ownWords(content: Buffer): string {
  const text = decodeText(content);
  let [words, at] = ["", 0];
  for (const range of renderedRanges(text)) {
    const isOurs = isUnedited(text.slice(range.start, range.end), range);
    words += text.slice(at, isOurs ? range.start : range.end);
    at = range.end;
  }
  return (words + text.slice(at))
    .replace(/[\r\n]+/g, "\n")
    .replace(/^# Memory\n/, "")
    .trim();
}
