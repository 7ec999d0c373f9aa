import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));

/** isomorphic-git's ES module build shakes down to one function; its CommonJS build does not. */
const leanIsomorphicGit = {
  name: "lean-isomorphic-git",
  setup(bundler) {
    const entry = resolve("node_modules/isomorphic-git/index.js");
    bundler.onResolve({ filter: /^isomorphic-git$/ }, () => ({ path: entry }));
    bundler.onResolve({ filter: /^[a-z]/ }, ({ path, importer }) =>
      importer === entry ? { path, namespace: "lean", sideEffects: false } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "lean" }, ({ path }) => ({
      resolveDir: resolve("node_modules/isomorphic-git"),
      contents:
        path === "pako"
          ? `import { deflateSync } from "node:zlib";
             export default { deflate: (bytes) => deflateSync(bytes, { level: 1 }) };`
          : `export { default } from ${JSON.stringify(path)};`,
    }));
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
  define: {
    PACKAGE_VERSION: JSON.stringify(version),
    // Without these isomorphic-git loads web streams, fetch and web crypto, at 40 ms a save.
    CompressionStream: "undefined",
    "crypto.subtle": "undefined",
  },
};

/** The bundle is one function expression, so that the launcher can compile it as it is. */
async function buildCommand() {
  const result = await build({
    ...shared,
    entryPoints: ["src/cli/start.ts"],
    format: "cjs",
    minify: !process.env.CHECKPOINT_DEBUG_BUILD,
    write: false,
    supported: { "dynamic-import": false },
  });
  // The launcher reads single bytes. esbuild leaves other characters in regular expressions only.
  const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const code = result.outputFiles[0].text.replace(/[\u0080-\uffff]/g, escape);
  const hash = createHash("sha256").update(code).digest("hex").slice(0, 12);
  writeFileSync("dist/cli.cjs", `(function (require, LAUNCHER_PATH) {${code}})\n//${hash}\n`);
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
writeLicences(await Promise.all([buildCommand(), buildLibrary()]));
