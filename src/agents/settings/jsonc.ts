import { parseTree, printParseErrorCode, type Node, type ParseError } from "jsonc-parser";

// The library's own `modify` reformats the lines beside an edit and drops comments when it removes,
// so it only finds the places here. Adding a member only inserts text, and removing it undoes that.

export type { Node };
export type JsonPath = readonly string[];

/** Says what is wrong with a settings file, as the end of a sentence about it. */
export class BadSettings extends Error {}

export function parseSettings(text: string): Node {
  const errors: ParseError[] = [];
  let root: Node | undefined;
  try {
    root = parseTree(text, errors, { allowTrailingComma: true });
  } catch {
    throw new BadSettings("is nested too deeply");
  }
  const [first] = errors;
  if (first) {
    const line = text.slice(0, first.offset).split("\n").length;
    const fault = printParseErrorCode(first.error).replace(/\B(?=[A-Z])/g, " ");
    throw new BadSettings(`is not valid JSON (line ${line}: ${fault.toLowerCase()})`);
  }
  if (root?.type !== "object") throw new BadSettings("is not a JSON object");
  return root;
}

/** The value at a path. Of a repeated key the last counts, as it does for the agents. */
export function valueAt(node: Node | undefined, ...path: JsonPath): Node | undefined {
  return path.reduce(
    (parent, name) =>
      parent?.type === "object"
        ? parent.children?.findLast(({ children }) => children?.[0]?.value === name)?.children?.[1]
        : undefined,
    node,
  );
}

/** The white space between the brackets of a list or an object that holds nothing else. */
export function blankInside(text: string, node: Node): string | undefined {
  if (node.type !== "array" && node.type !== "object") return undefined;
  const inside = text.slice(node.offset + 1, node.offset + node.length - 1);
  return inside.trim() === "" ? inside : undefined;
}

/** Gives a path the value `empty`, and the objects that lead to it, unless they are there. */
export function ensureValue(text: string, path: JsonPath, empty: object | number): string {
  const parent = path.slice(0, -1);
  const withParent = parent.length > 0 ? ensureValue(text, parent, {}) : text;
  const root = parseSettings(withParent);
  const found = valueAt(root, ...path);
  if (!found) return addMember(withParent, valueAt(root, ...parent) as Node, empty, path.at(-1));
  const type = Array.isArray(empty) ? "array" : typeof empty;
  if (found.type === type) return withParent;
  throw new BadSettings(`has a '${path.join(".")}' that is not a JSON ${type}`);
}

/** Removes an empty list or object, or with `blank` gives it that white space back instead. */
export function restoreEmpty(text: string, path: JsonPath, blank: string | undefined): string {
  const node = valueAt(parseSettings(text), ...path);
  if (!node || blankInside(text, node) === undefined) return text;
  if (blank === undefined) return removeMember(text, node);
  return text.slice(0, node.offset + 1) + blank + text.slice(endOf(node) - 1);
}

const endOf = ({ offset, length }: Node): number => offset + length;

/** Appends a value to an array, or with a `name` to an object, laid out as the file is. */
export function addMember(text: string, container: Node, value: unknown, name?: string): string {
  const close = endOf(container) - 1;
  const last = container.children?.at(-1);
  const at = text.slice(0, close).trimEnd().length;
  const newline = /\r\n|\n|\r/.exec(text)?.[0] ?? "\n";
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outer = indentAt(text, container.offset);
  const onOneLine = !/[\r\n]/.test(text.slice(container.offset, close));
  const compact = onOneLine && (at > container.offset + 1 || hasCompactParent(text, container));
  const indent = last && !onOneLine ? indentAt(text, last.offset) : outer + unit;
  const label = name === undefined ? "" : `${JSON.stringify(name)}:${compact ? "" : " "}`;
  const member = compact
    ? label + JSON.stringify(value)
    : `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll("\n", newline + indent);
  if (!last) {
    const closing = onOneLine && !compact ? newline + outer : "";
    return text.slice(0, at) + member + closing + text.slice(at);
  }
  if (commaAfter(text, last) !== undefined)
    return `${text.slice(0, at)}${member},${text.slice(at)}`;
  return `${text.slice(0, endOf(last))},${text.slice(endOf(last), at)}${member}${text.slice(at)}`;
}

/** Takes a value out of its array, or with its name out of its object. Comments beside it stay. */
export function removeMember(text: string, value: Node): string {
  const member = value.parent?.type === "property" ? value.parent : value;
  const container = member.parent as Node;
  const siblings = container.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const comma = commaAfter(text, member) ?? (previous && commaAfter(text, previous));
  const spaceStart = text.slice(0, member.offset).trimEnd().length;
  // The line break before it may be what ends a comment.
  const lineGoesOn = !/^,?[ \t]*[\r\n]/.test(text.slice(endOf(member)));
  const gap = text.slice(previous ? endOf(previous) : container.offset, spaceStart);
  const afterComment = gap
    .split(/[\r\n]/)
    .at(-1)
    ?.includes("//");
  const start = afterComment && lineGoesOn ? member.offset : spaceStart;
  const cuts = [[start, endOf(member)], ...(comma === undefined ? [] : [[comma, comma + 1]])];
  const rest = (cuts as [number, number][])
    .sort(([a], [b]) => b - a)
    .reduce((left, [from, to]) => left.slice(0, from) + left.slice(to), text);
  const [open, close] = [container.offset + 1, endOf(container) - 1 - (text.length - rest.length)];
  return rest.slice(open, close).trim() === "" ? rest.slice(0, open) + rest.slice(close) : rest;
}

function commaAfter(text: string, node: Node): number | undefined {
  const spaceOrComment = /\s+|\/\/[^\r\n]*|\/\*[^]*?\*\//y;
  let at = (spaceOrComment.lastIndex = endOf(node));
  while (spaceOrComment.test(text)) at = spaceOrComment.lastIndex;
  return text[at] === "," ? at : undefined;
}

function indentAt(text: string, offset: number): string {
  const start = Math.max(text.lastIndexOf("\n", offset), text.lastIndexOf("\r", offset)) + 1;
  return /^[ \t]*/.exec(text.slice(start, offset))?.[0] ?? "";
}

function hasCompactParent(text: string, { parent }: Node): boolean {
  const holder = parent?.type === "property" ? parent.parent : parent;
  return holder !== undefined && !/[\r\n]/.test(text.slice(holder.offset, endOf(holder)));
}
