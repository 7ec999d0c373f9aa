import { AGENTS } from "../list.js";
import { projectSetUp } from "./project.js";
import { parseSettings, valueAt, type Node } from "./jsonc.js";

const EVENTS = AGENTS.flatMap((agent) => projectSetUp(agent).hooks.events.map(([event]) => event));
const KEYS_BY_DEPTH = [["version", "hooks"], [...new Set(EVENTS)]];

/** The white space between the brackets of a list or an object that holds nothing else. */
export function blankInside(text: string, node: Node): string | undefined {
  if (node.type !== "array" && node.type !== "object") return undefined;
  const inside = text.slice(node.offset + 1, node.offset + node.length - 1);
  return inside.trim() === "" ? inside : undefined;
}

/**
 * A settings file without its content, which may include credentials. What remains is all that an
 * exact uninstall needs: which of the keys that we add were there, and how the empty ones were laid
 * out. A file of white space is its own outline.
 */
export function outlineOf(text: string): string {
  const outline = (node: Node, depth: number): string => {
    const blank = blankInside(text, node);
    if (node.type !== "object") return `[${blank ?? 0}]`;
    const members = (KEYS_BY_DEPTH[depth] ?? []).flatMap((key) => {
      const value = valueAt(node, key);
      return value ? `"${key}":${outline(value, depth + 1)}` : [];
    });
    return `{${blank ?? [...members, '"":0'].join()}}`;
  };
  return text.trim() === "" ? text : outline(parseSettings(text), 0);
}
