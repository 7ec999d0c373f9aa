import { DECLARATIONS } from "../list.js";
import { PROJECT } from "../set-up.js";
import { blankInside, parseSettings, valueAt, type Node } from "./jsonc.js";

const EVENTS = DECLARATIONS.flatMap((agent) => agent.setUp(PROJECT).hooks?.events ?? []);
const KEYS_BY_DEPTH = [["version", "hooks"], [...new Set(EVENTS.map(([event]) => event))]];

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
