import { posix } from "node:path";
import { parseDocument } from "../../threads/conversations/document.js";
import { emptyIndex, parseRow } from "../../formats/conversations/index-file.js";
import { INDEX_FILE, normalText } from "../../formats/conversations/tree.js";
import type { Repository } from "../../git/repository.js";
import type { StatusItem, Version } from "../../git/status.js";
import { sealIsIntact } from "../../formats/conversations/seal.js";
import { renderedFiles } from "../../formats/history.js";
import { isUnedited, renderedRanges } from "../../formats/markers.js";
import { fromRoot, isWorkingFile } from "../../formats/paths.js";
import { decodeText } from "../../support/text.js";
import { rescueSettings } from "./settings.js";
import { isFileOrLink, nameOf, WorkTree } from "./work-tree.js";

/**
 * Whether a file with a projection's name holds uncommitted work all the same: on disk or in the
 * index, it has text that no render wrote, and that text is not as it is at HEAD.
 */
export async function isHandWritten(repo: Repository, item: StatusItem): Promise<boolean> {
  const { path, pathBytes, head, index } = item;
  if (isWorkingFile(path)) return false;
  const { maxFileSize } = rescueSettings(repo);
  const blobOf = async (version?: Version): Promise<Buffer | undefined> =>
    version && (await repo.objects.read(version.oid, maxFileSize))?.content;
  const tree = new WorkTree(repo);
  const name = nameOf(path, pathBytes);
  try {
    const stat = tree.stat(name);
    // It cannot be kept, and a warning at each save is due only if no render made it this large.
    if (stat && stat.size > maxFileSize) {
      return !renderedFiles(repo).some((rendered) => fromRoot(repo, rendered) === path);
    }
    const onDisk = isFileOrLink(stat) ? tree.bytesOf(name, stat) : undefined;
    const staged = index?.oid === head?.oid ? undefined : await blobOf(index);
    const committed = ownWords(path, await blobOf(head));
    return [onDisk, staged].some((content) => content && ownWords(path, content) !== committed);
  } catch {
    // The save goes on to name it among the files that it could not read.
    return true;
  }
}

/** A file without what rendering puts in it, blank lines included. */
function ownWords(path: string, content: Buffer | undefined): string {
  if (!content) return "";
  const words =
    posix.basename(path) === INDEX_FILE ? outsideTable(content) : outsideBlocks(content);
  return words
    .replace(/[\r\n]+/g, "\n")
    .replace(/^# Memory\n/, "")
    .trim();
}

function outsideTable(content: Buffer): string {
  const frame = new Set(emptyIndex(true).text.split("\n"));
  return normalText(content)
    .split("\n")
    .filter((line) => !frame.has(line) && !line.startsWith("updated_at:") && !parseRow(line))
    .join("\n");
}

function outsideBlocks(content: Buffer): string {
  const text = decodeText(content);
  // A conversation's file is one block, with a seal in place of markers.
  if (text.startsWith("---") && sealIsIntact(parseDocument(normalText(content)))) return "";
  let [words, at] = ["", 0];
  for (const range of renderedRanges(text)) {
    const isOurs = isUnedited(text.slice(range.start, range.end), range);
    words += text.slice(at, isOurs ? range.start : range.end);
    at = range.end;
  }
  return words + text.slice(at);
}
