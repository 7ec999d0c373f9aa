import { groupBy } from "../../support/lists.js";
import { sealFrontMatter } from "../../support/seal.js";
import { isManaged, listOf, parseDocument } from "../../threads/conversations/document.js";
import type { Revision } from "./catalog.js";
import { brokenLinks, escapeLinks } from "./links.js";
import { checkpointPath } from "./paths.js";
import { claimedId, type Tree } from "./tree.js";
import { belongsTo, checkCheckpoint } from "./validate/checkpoint.js";
import { Review, type Finding } from "./validate/review.js";

// A published or imported document is written back as it was, except for these repairs.

/** Applies repairs. A text that they change is sealed, since the log no longer has its bytes. */
export function repaired(
  text: string,
  id: string,
  ...repairs: ((text: string) => string)[]
): string {
  const result = repairs.reduce((current, repair) => repair(current), text);
  return result === text ? text : sealFrontMatter(result, id);
}

/** Corrects `project_root` in a checkpoint from another machine, or from before the project moved. */
export function withProjectRoot(project: string): (text: string) => string {
  return (text) =>
    belongsTo(project, parseDocument(text))
      ? text
      : text.replace(/^project_root:.*$/m, () => `project_root: ${project}`);
}

export function withoutBrokenLinks(tree: Tree, path: string): (text: string) => string {
  return (text) => {
    const broken = brokenLinks(tree, path, parseDocument(text)).filter(
      ({ declaredMissing }) => !declaredMissing,
    );
    const lines = text.split("\n");
    for (const [line, links] of groupBy(broken, (link) => link.line)) {
      lines[line.index] = escapeLinks(line.text, links);
    }
    return lines.join("\n");
  };
}

/** The checkpoint document that a revision was published or imported with, if it can be used. */
export function writtenCheckpoint(
  tree: Tree,
  { id, name, version, entry }: Revision,
  { redact, isLatest }: { redact: (text: string) => string; isLatest: boolean },
): string | undefined {
  const written = version.checkpointFile?.document;
  if (!written) return undefined;
  const path = checkpointPath(name);
  // Only a latest checkpoint is ever validated, so an older one keeps its dead links.
  const unlink = isLatest || entry?.sharedBy ? [withoutBrokenLinks(tree, path)] : [];
  const text = repaired(written, id, redact, withProjectRoot(tree.project), ...unlink);
  if (!entry?.sharedBy) return text;
  // A teammate's document may say anything, and must not make the tree invalid.
  const [document, findings] = [parseDocument(text), [] as Finding[]];
  checkCheckpoint(new Review(tree, path, document, findings));
  const listed = listOf(document, "conversations");
  const isValid =
    isManaged(document) &&
    claimedId(document) === id &&
    findings.every(({ level }) => level !== "error") &&
    version.conversations?.every((update) => listed.includes(update.id));
  return isValid ? text : undefined;
}
