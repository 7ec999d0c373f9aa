import { existsSync, realpathSync } from "node:fs";
import { hostname } from "node:os";
import { homeFolder, type Repository } from "../git/repository.js";
import { unique } from "../support/lists.js";
import { patternRule, whenSeen, type Rule } from "./spans.js";

const literal = (text: string): string => text.replace(/[^\w\s]/g, "\\$&");

/** A folder's path with either kind of slash, escaped or not, but not inside a longer path. */
function folderRules(kind: string, folder: string, replacement: string): Rule[] {
  const spellings = unique([folder, existsSync(folder) ? realpathSync(folder) : folder]);
  return spellings.flatMap((path) => {
    const parts = path.replace(/[\\/]+$/, "").split(/[\\/]/);
    if (parts.length < 2) return [];
    const source = parts.map(literal).join(String.raw`(?:\\{0,2}/|\\{1,2})`);
    const start = String.raw`(?:(?<![\w.~-])|(?<=\\[nrt]))`;
    const flags = process.platform === "win32" ? "gi" : "g";
    const find = patternRule(kind, new RegExp(`${start}${source}(?![\\w-]|\\.\\w)`, flags));
    return whenSeen(new RegExp(literal(parts.at(-1) ?? ""), "i"), [
      (text) => Array.from(find(text), (span) => ({ ...span, replacement })),
    ]);
  });
}

/** Turns the home folder into `~`. */
export function homeRules(repo: Repository): Rule[] {
  return folderRules("home-folder", homeFolder(repo.env), "~");
}

/** Turns the paths of work trees into `.`, and hides this machine's name unless it is a plain word. */
export function placeRules(roots: readonly string[]): Rule[] {
  const names = unique([hostname(), hostname().replace(/\..*/, "")]).filter(
    (name) => name.length >= 6 && /[\d.-]/.test(name),
  );
  const host = (name: string): Rule =>
    patternRule("host", new RegExp(`(?<![\\w-])${literal(name)}(?![\\w-])`, "gi"));
  // A root such as /app is also an ordinary word of URLs and routes, and says nothing of the user.
  const telling = unique(roots).filter((root) => root.split(/[\\/]/).length > 2);
  // One may be inside another, and the first rule to match names the replacement.
  const longestFirst = telling.sort((a, b) => b.length - a.length);
  return [
    ...longestFirst.flatMap((root) => folderRules("work-tree", root, ".")),
    ...names.map(host),
  ];
}
