import { createHash } from "node:crypto";
import fs, { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "esbuild";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));

// Left alone, isomorphic-git loads web streams, fetch and web crypto, at 40 ms a save. These
// shadow the globals that it probes and replace its zlib, so that it uses Node's own.
const NODE_PRIMITIVES = `
import { createHash as nodeHash } from "node:crypto";
import { deflateSync as nodeDeflate } from "node:zlib";
const CompressionStream = undefined;
const crypto = { subtle: { digest: (_, bytes) => nodeHash("sha1").update(bytes).digest() } };
const pako = { deflate: (bytes) => nodeDeflate(bytes, { level: 1 }) };
`;

/** isomorphic-git's ES module build shakes down to one function; its CommonJS build does not. */
const leanIsomorphicGit = {
  name: "lean-isomorphic-git",
  setup(bundler) {
    const folder = resolve("node_modules/isomorphic-git");
    const entry = join(folder, "index.js");
    bundler.onResolve({ filter: /^isomorphic-git$/ }, () => ({ path: entry }));
    bundler.onLoad({ filter: /isomorphic-git.index\.js$/ }, () => ({
      contents: NODE_PRIMITIVES + readFileSync(entry, "utf8").replace(/^import pako .*/m, ""),
    }));
    // Its other imports do not declare that they are safe to drop when unused.
    bundler.onResolve({ filter: /^[a-z0-9-]+$/ }, async ({ path, importer, kind }) => {
      if (importer !== entry) return undefined;
      return { ...(await bundler.resolve(path, { kind, resolveDir: folder })), sideEffects: false };
    });
  },
};

const shared = {
  bundle: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  legalComments: "none",
  metafile: true,
  plugins: [leanIsomorphicGit],
  define: { PACKAGE_VERSION: JSON.stringify(version) },
};

// The MCP SDK is as large as all the rest, so only its own bundle has it.
const OWN_BUNDLES = "save hook log show search decisions resume why render push pull mcp".split(" ");

/** Leaves out what a bundle never runs, and the Markdown libraries, which it loads when needed. */
const only = (name) => ({
  name: "only",
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/commands\/|\/mcp\/server\.js$/ }, ({ path }) => {
      const isServer = path.endsWith("server.js");
      const kept = isServer ? name === "mcp" : name === "cli" || path.endsWith(`/${name}.js`);
      return kept ? undefined : { path, external: true };
    });
    bundler.onResolve({ filter: /\/processor\.js$/ }, ({ importer }) =>
      name === "render" || importer.includes("node_modules")
        ? undefined
        : { path: "bundle:markdown", external: true },
    );
    // esbuild would copy all of node:fs for each module that imports it.
    bundler.onResolve({ filter: /^node:fs$/ }, ({ kind }) =>
      kind === "import-statement" ? { path: "fs", namespace: "once" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "once" }, () => {
      const names = Object.keys(fs).filter((key) => /^(?!promises)[a-z]/.test(key));
      return { contents: `export const { ${names} } = require("node:fs");` };
    });
  },
});

/** A bundle is one function expression, so that the launcher can compile it as it is. */
async function buildBundle(name, entry = "src/cli/start.ts") {
  const result = await build({
    ...shared,
    entryPoints: [entry],
    plugins: [...shared.plugins, only(name)],
    format: "cjs",
    minify: !process.env.CHECKPOINT_DEBUG_BUILD,
    write: false,
    supported: { "dynamic-import": false },
  });
  // The launcher reads single bytes. esbuild leaves other characters in regular expressions only.
  const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const code = result.outputFiles[0].text.replace(/[\u0080-\uffff]/g, escape);
  const hash = createHash("sha256").update(code).digest("hex").slice(0, 12);
  writeFileSync(
    `dist/${name}.cjs`,
    `(function (module, require, LAUNCHER_PATH) {${code}})\n//${hash}\n`,
  );
  return result.metafile;
}

async function buildLibrary() {
  const { metafile } = await build({
    ...shared,
    entryPoints: ["src/index.ts"],
    format: "esm",
    splitting: true,
    outdir: "dist/library",
    banner: {
      js: `import { createRequire as requireFrom } from "node:module";
const require = requireFrom(import.meta.url);`,
    },
  });
  return metafile;
}

function writeLicences(metafiles) {
  const inputs = metafiles.flatMap((metafile) => Object.keys(metafile.inputs));
  const folders = inputs.flatMap(
    (input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? [],
  );
  const texts = [...new Set(folders)].sort().map((folder) => {
    const { name, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, "utf8") : ""}`;
  });
  writeFileSync("dist/THIRD-PARTY-LICENCES.txt", texts.join(`\n${"-".repeat(72)}\n`));
}

for (const stale of ["dist/cache", "dist/library"]) rmSync(stale, { recursive: true, force: true });
mkdirSync("dist", { recursive: true });
const built = await Promise.all([
  ...["cli", ...OWN_BUNDLES].map((name) => buildBundle(name)),
  buildBundle("markdown", "src/markdown/processor.ts"),
  buildLibrary(),
]);
writeLicences(built);
