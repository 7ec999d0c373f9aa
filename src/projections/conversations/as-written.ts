import { parseDocument } from "../../conversations/document.js";
import { brokenLinks, unlinked } from "../../conversations/links.js";
import type { Tree } from "../../conversations/tree.js";
import { belongsTo } from "../../conversations/validate/checkpoint.js";
import { groupBy } from "../../support/lists.js";
import { sealed } from "./seal.js";

// A published or imported document is written back as it was, but for these repairs.

/** Applies repairs. A text that they change is sealed, since the log no longer has its bytes. */
export function repaired(
  text: string,
  id: string,
  ...repairs: ((text: string) => string)[]
): string {
  const result = repairs.reduce((current, repair) => repair(current), text);
  return result === text ? text : sealed(result, id);
}

/** For a checkpoint from a teammate's machine, or from before the project moved. */
export function rootedAt(project: string): (text: string) => string {
  return (text) =>
    belongsTo(project, parseDocument(text))
      ? text
      : text.replace(/^project_root:.*$/m, () => `project_root: ${project}`);
}

export function withoutBrokenLinks(tree: Tree, path: string): (text: string) => string {
  return (text) => {
    const broken = brokenLinks(tree, path, parseDocument(text)).filter(({ excused }) => !excused);
    const lines = text.split("\n");
    for (const [line, links] of groupBy(broken, (link) => link.line)) {
      lines[line.index] = unlinked(line.text, links);
    }
    return lines.join("\n");
  };
}
