// Turns the chunks that esbuild splits the command into, which are ES modules, into functions that
// a script can hold. Node's own loader would cost more than a command, and has no code cache.
import { createRequire, isBuiltin } from "node:module";
import { basename } from "node:path";

const require = createRequire(import.meta.url);

// These are loaded when one of their functions is first called. node:crypto alone takes 3 ms.
const LAZY_BUILTINS = ["node:crypto", "node:os", "node:tty", "node:zlib"];

/** Options for esbuild. Each import gets a prefix, so that no text in the code is taken for one. */
export const SPLITTING = {
  format: "esm",
  splitting: true,
  outdir: ".",
  entryNames: "[hash]",
  chunkNames: "[hash]",
  publicPath: "chunk:",
};

export const markBuiltins = {
  name: "mark-builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^(node:|[a-z_/]+$)/ }, ({ path, kind }) =>
      isBuiltin(path) && kind !== "require-call"
        ? { path: `builtin:${path}`, external: true, sideEffects: false }
        : undefined,
    );
  },
};

const IMPORT = /\bimport\s*(?:([\w$\s,*{}]+?)\s*from\s*)?"(chunk|builtin):\/?([^"]+)";/g;
const DYNAMIC_IMPORT = /\bimport\("(chunk|builtin):\/?([^"]+)"\)/g;
const EXPORTS = /\bexport\s*\{([\w$\s,]*)\};\s*$/;

/** A chunk's name is a hash, so a process that outlives an upgrade never runs a wrong one. */
const idOf = (path) => basename(path, ".js");

/** `a as b, c` gives `[a, b]` and `[c, c]`. */
const pairsIn = (list = "") =>
  Array.from(list.matchAll(/([\w$]+)(?:\s+as\s+([\w$]+))?/g), ([, a, b = a]) => [a, b]);

/** The exported and the local name of each thing that an import names. */
function importedBy(clause = "") {
  const [, first, whole, named] = /^([\w$]+)?[\s,]*(?:\*\s*as\s+(\S+)|\{([^}]*)\})?$/.exec(clause);
  return [...[first, whole].filter(Boolean).map((local) => ["*", local]), ...pairsIn(named)];
}

function bindBuiltin(builtin, [name, local]) {
  if (name === "*" || name === "default") return `${local}=require("${builtin}")`;
  const value = `require("${builtin}").${name}`;
  const isCalled = /^[a-z]/.test(name) && typeof require(builtin)[name] === "function";
  return isCalled && LAZY_BUILTINS.includes(builtin)
    ? `${local}=(...all)=>${value}(...all)`
    : `${local}=${value}`;
}

/**
 * Each chunk by its id, with `code` that is a property of an object: its id, and a function that
 * runs it. An entry point returns its exports by name. The others return an array, which V8 builds
 * and reads much faster. Imports are read once, so no module may assign to an export later.
 */
export function linkChunks({ outputFiles, metafile }) {
  const texts = new Map(outputFiles.map(({ path, text }) => [idOf(path), text]));
  const exportsOf = (id) => pairsIn(EXPORTS.exec(texts.get(id))?.[1]);
  const exported = new Map(Array.from(texts.keys(), (id) => [id, exportsOf(id)]));

  function link(id, isEntry) {
    const imports = [];
    const hoist = (_, clause, kind, path) => {
      const names = importedBy(clause);
      if (kind === "builtin") imports.push(...names.map((each) => bindBuiltin(path, each)));
      else {
        const place = (name) => exported.get(idOf(path)).findIndex(([, as]) => as === name);
        imports.push(`IMPORTED=importChunk("${idOf(path)}")`);
        imports.push(...names.map(([name, local]) => `${local}=IMPORTED[${place(name)}]`));
      }
      return "";
    };
    const later = (_, kind, path) =>
      `(async()=>${kind === "chunk" ? `importChunk("${idOf(path)}")` : `require("${path}")`})()`;
    const body = texts.get(id).replace(IMPORT, hoist).replace(DYNAMIC_IMPORT, later);
    if (/"(chunk|builtin):/.test(body)) throw new Error(`cannot link an import of chunk ${id}`);
    const result = isEntry
      ? `{${exported.get(id).map(([local, name]) => `${name}:${local}`)}}`
      : `[${exported.get(id).map(([local]) => local)}]`;
    const head = imports.length > 0 ? `var ${imports};` : "";
    return `"${id}"(){${head}${body.replace(EXPORTS, "")}\nreturn${result}}`;
  }

  return new Map(
    Object.entries(metafile.outputs).map(([path, { entryPoint, imports }]) => [
      idOf(path),
      {
        entryPoint,
        imports: imports.flatMap((each) => (each.external ? [] : { ...each, id: idOf(each.path) })),
        code: link(idOf(path), entryPoint !== undefined),
      },
    ]),
  );
}
