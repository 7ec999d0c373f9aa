import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { linkChunks, markBuiltins, SPLITTING } from "./chunks.mjs";
import { leanIsomorphicGit, leanYargs } from "./lean-libraries.mjs";
import { licencesOf } from "./licences.mjs";
import { pageFrom, pageSource } from "./timeline-page.mjs";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));

const shared = {
  bundle: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  legalComments: "none",
  metafile: true,
  plugins: [leanIsomorphicGit, leanYargs, pageFrom(await pageSource())],
  define: { PACKAGE_VERSION: JSON.stringify(version) },
};

const START = "src/cli/start.ts";

// Each of these has a bundle of the chunks that it usually needs. The rest are in `all`.
const FREQUENT = "save hook log show search decisions resume status why render push pull".split(
  " ",
);

const SELDOM = /\/(help|message|review|github|auto-share|timeline\/render)\.ts$/;

/** Whether a command usually needs a module that it can load with `import()`. */
function isUsual(command, path) {
  if (path.startsWith("src/cli/commands/")) return path.endsWith(`/${command}.ts`);
  if (/^src\/formats\/.*\/(render|user-text)\.ts$/.test(path) && command !== "render") return false;
  return !SELDOM.test(path) && !(command === "hook" && path === "src/cli/parse.ts");
}

/** The ids of the chunks that a command usually needs. */
function usualChunks(chunks, start, command) {
  const ids = new Set([start]);
  for (const importer of ids) {
    for (const { id, kind } of chunks.get(importer).imports) {
      if (kind !== "dynamic-import" || isUsual(command, chunks.get(id).entryPoint)) ids.add(id);
    }
  }
  return [...ids];
}

/** A bundle is one function expression, so that the launcher can compile it as it is. */
function writeBundle(name, start, chunks) {
  // The launcher reads single bytes. esbuild leaves other characters in regular expressions only.
  const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const all = chunks.map(({ code }) => code.replace(/[\u0080-\uffff]/g, escape));
  const body = `"use strict";return{start:"${start}",${all.join(",\n")}}`;
  const hash = createHash("sha256").update(body).digest("hex").slice(0, 12);
  writeFileSync(
    `dist/${name}.cjs`,
    `(function (importChunk, require, LAUNCHER_PATH) {${body}})\n//${hash}\n`,
  );
}

async function buildCommand() {
  const result = await build({
    ...shared,
    ...SPLITTING,
    entryPoints: [START],
    plugins: [markBuiltins, ...shared.plugins],
    minify: !process.env.CHECKPOINT_DEBUG_BUILD,
    write: false,
  });
  const chunks = linkChunks(result);
  const [start] = [...chunks].find(([, { entryPoint }]) => entryPoint === START);
  writeBundle("all", start, [...chunks.values()]);
  for (const command of FREQUENT) {
    const usual = usualChunks(chunks, start, command).map((id) => chunks.get(id));
    writeBundle(command, start, usual);
  }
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

mkdirSync("dist", { recursive: true });
// The type declarations come from tsc. The bundles stay until they are replaced, as hooks may run.
const kept = ["types", ...["all", ...FREQUENT].map((name) => `${name}.cjs`)];
for (const stale of readdirSync("dist").filter((name) => !kept.includes(name))) {
  rmSync(`dist/${stale}`, { recursive: true, force: true });
}
const built = await Promise.all([buildCommand(), buildLibrary()]);
const inputs = built.flatMap((metafile) => Object.keys(metafile.inputs));
writeFileSync("dist/THIRD-PARTY-LICENCES.txt", licencesOf(inputs));
