// Makes the module `timeline:page`, which holds the timeline's script and style as texts.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

export const PAGE_MODULE = "timeline:page";

async function bundled(name) {
  const entry = fileURLToPath(new URL(`../src/formats/timeline/page/${name}`, import.meta.url));
  const options = { bundle: true, minify: true, write: false, target: "es2022" };
  const { outputFiles } = await build({ ...options, entryPoints: [entry] });
  return outputFiles[0].text.trim();
}

export async function pageSource() {
  const [script, style] = await Promise.all([bundled("main.ts"), bundled("style.css")]);
  return `export const script = ${JSON.stringify(script)}, style = ${JSON.stringify(style)};`;
}

/** An esbuild plugin that gives the module a source. */
export const pageFrom = (contents) => ({
  name: "timeline-page",
  setup(bundler) {
    const filter = new RegExp(`^${PAGE_MODULE}$`);
    bundler.onResolve({ filter }, ({ path }) => ({ path, namespace: "page" }));
    bundler.onLoad({ filter, namespace: "page" }, () => ({ contents }));
  },
});
