import { createHash } from "node:crypto";
import fs, { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { leanIsomorphicGit, leanYargs } from "./lean-libraries.mjs";
import { licencesOf } from "./licences.mjs";
import { PAGE_MODULE, pageFrom, pageSource } from "./timeline-page.mjs";

const { version, devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));

const shared = {
  bundle: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  legalComments: "none",
  metafile: true,
  plugins: [leanIsomorphicGit, leanYargs],
  define: { PACKAGE_VERSION: JSON.stringify(version) },
};

// Only `render timeline` needs the page's script and style, so they are a bundle of their own.
const page = await pageSource();
const LOAD_PAGE = `export const { script, style } = require("bundle:timeline_page");`;

// The MCP SDK is as large as all the rest, so only its own bundle has it.
const OWN_BUNDLES =
  "save hook log show search decisions resume status why render push pull mcp".split(" ");

const MARKDOWN = /^(remark|unified|mdast-util-|micromark|unist-util-)/;
const MARKDOWN_LIBRARIES = Object.keys(devDependencies).filter((name) => MARKDOWN.test(name));

/** The libraries that a bundle seldom needs. It loads them from the `on_demand` bundle. */
const isOnDemand = (bundle, library) =>
  library === "cliui" ||
  (library === "yargs" && bundle === "hook") ||
  (MARKDOWN.test(library) && bundle !== "render");

// `require("yargs")` would take its CommonJS build, which has the platform built in.
const ON_DEMAND_ENTRY = `module.exports = {${[...MARKDOWN_LIBRARIES, "yargs", "cliui"].map(
  (library) =>
    `"${library}": () => require("${library === "yargs" ? "./node_modules/yargs/index.mjs" : library}")`,
)}};`;

/** A module that stands for a library in the `on_demand` bundle. */
async function standIn(library) {
  const loaded = `require("bundle:on_demand")["${library}"]()`;
  if (library === "cliui") return `module.exports = ${loaded};`;
  if (!(library in devDependencies)) throw new Error(`add '${library}' to devDependencies`);
  const names = Object.keys(await import(library)).filter((key) => key !== "default");
  return `const all = ${loaded}; export default all.default; export const { ${names} } = all;`;
}

/** Leaves out the commands that a bundle never runs, and the libraries that it seldom needs. */
const only = (name) => ({
  name: "only",
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/commands\/|\/mcp\/server\.js$/ }, ({ path }) => {
      const isServer = path.endsWith("server.js");
      const kept = isServer ? name === "mcp" : name === "cli" || path.endsWith(`/${name}.js`);
      return kept ? undefined : { path, external: true };
    });
    // These ask the formats which paths are theirs, and never render.
    bundler.onResolve({ filter: /^\.\/render\.js$/ }, ({ path, kind }) =>
      kind === "dynamic-import" && ["hook", "resume", "status", "why"].includes(name)
        ? { path, external: true }
        : undefined,
    );
    bundler.onResolve({ filter: /^bundle:/ }, ({ path }) => ({ path, external: true }));
    bundler.onResolve({ filter: new RegExp(`${MARKDOWN.source}|^(yargs|cliui)$`) }, ({ path }) =>
      name !== "on_demand" && isOnDemand(name, path) ? { path, namespace: "on-demand" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "on-demand" }, async ({ path }) => ({
      contents: await standIn(path),
    }));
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
async function buildBundle(name, entry = { entryPoints: ["src/cli/start.ts"] }) {
  const result = await build({
    ...shared,
    ...entry,
    plugins: [...shared.plugins, only(name), pageFrom(name === "timeline_page" ? page : LOAD_PAGE)],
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
    plugins: [...shared.plugins, pageFrom(page)],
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

for (const stale of ["dist/cache", "dist/library", "dist/markdown.cjs"]) {
  rmSync(stale, { recursive: true, force: true });
}
mkdirSync("dist", { recursive: true });
const built = await Promise.all([
  ...["cli", ...OWN_BUNDLES].map((name) => buildBundle(name)),
  buildBundle("on_demand", { stdin: { contents: ON_DEMAND_ENTRY, resolveDir: "." } }),
  buildBundle("timeline_page", { stdin: { contents: `export * from "${PAGE_MODULE}";` } }),
  buildLibrary(),
]);
const inputs = built.flatMap((metafile) => Object.keys(metafile.inputs));
writeFileSync("dist/THIRD-PARTY-LICENCES.txt", licencesOf(inputs));
