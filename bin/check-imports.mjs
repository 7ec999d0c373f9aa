// Fails when an import points up the layers, or when two folders import each other.
import { readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";
import ts from "typescript";

const LAYERS = [
  ["cli", "mcp", "index.ts"],
  ["actions"],
  ["formats"],
  ["agents"],
  ["record"],
  ["threads"],
  ["worktree"],
  ["stores"],
  ["log", "markdown", "redaction"],
  ["entry"],
  ["git"],
  ["support"],
];

const root = process.argv[2] ?? "src";
const layerOf = (file) => LAYERS.findIndex((names) => names.includes(file.split("/")[0]));
const files = readdirSync(root, { recursive: true })
  .filter((name) => name.endsWith(".ts"))
  .map((name) => name.replaceAll(sep, "/"));

/** TypeScript's own scanner finds dynamic and type imports too. */
function importsOf(file) {
  return ts
    .preProcessFile(readFileSync(join(root, file), "utf8"))
    .importedFiles.filter(({ fileName }) => fileName.startsWith("."))
    .map(({ fileName }) => posix.join(posix.dirname(file), fileName).replace(/\.js$/, ".ts"));
}

/** The two files or folders, side by side in one folder, that an import joins. */
function siblingsOf(from, to) {
  const [a, b] = [from.split("/"), to.split("/")];
  const depth = a.findIndex((name, at) => name !== b[at]) + 1;
  return [a.slice(0, depth).join("/"), b.slice(0, depth).join("/")];
}

const problems = [];
/** By importer and then by imported sibling, one import that joins them. */
const edges = new Map();
for (const file of files) {
  if (layerOf(file) < 0) problems.push(`${file} is in no layer`);
  for (const target of importsOf(file)) {
    const text = `${file} imports ${target}`;
    const [from, to] = siblingsOf(file, target);
    if (layerOf(target) < layerOf(file)) problems.push(`${text}, which is above it`);
    else edges.set(from, (edges.get(from) ?? new Map()).set(to, text));
  }
}

/** The imports along a shortest way from a folder back to itself. */
function cycleThrough(start) {
  const ways = new Map([[start, []]]);
  for (const [node, way] of ways) {
    for (const [next, text] of edges.get(node) ?? []) {
      if (next === start) return [...way, text];
      if (!ways.has(next)) ways.set(next, [...way, text]);
    }
  }
  return undefined;
}

for (const folder of [...edges.keys()].filter((name) => !name.endsWith(".ts"))) {
  const cycle = cycleThrough(folder);
  if (cycle) problems.push(`${folder}/ is in a cycle:\n  ${cycle.join("\n  ")}`);
}

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
