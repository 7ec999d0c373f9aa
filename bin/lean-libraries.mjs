// esbuild plugins that cut the start-up cost of two libraries.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";

/** A library's file without some code. An upgrade that moves the code fails the build. */
function without(path, code) {
  const source = readFileSync(path, "utf8");
  if (!code.test(source)) throw new Error(`${path} no longer holds ${code}`);
  return source.replace(code, "");
}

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
export const leanIsomorphicGit = {
  name: "lean-isomorphic-git",
  setup(bundler) {
    const folder = resolve("node_modules/isomorphic-git");
    const entry = join(folder, "index.js");
    bundler.onResolve({ filter: /^isomorphic-git$/ }, () => ({ path: entry }));
    bundler.onLoad({ filter: /isomorphic-git.index\.js$/ }, () => ({
      contents: NODE_PRIMITIVES + without(entry, /^import pako .*/m),
    }));
    // Its other imports do not declare that they are safe to drop when unused.
    bundler.onResolve({ filter: /^[a-z0-9-]+$/ }, async ({ path, importer, kind }) => {
      if (importer !== entry) return undefined;
      return { ...(await bundler.resolve(path, { kind, resolveDir: folder })), sideEffects: false };
    });
  },
};

// yargs reaches the platform through one module. Its own loads node:assert, opens process.stdout,
// and reads locale files and a package.json. It also wraps help in the middle of words, which the
// CommonJS build of cliui does not.
const YARGS_PLATFORM = `
import { format } from "node:util";
import Parser from "yargs-parser";
const strings = {};
export default {
  Parser,
  assert: { notStrictEqual() {}, strictEqual() {} },
  cliui: (options) => require("cliui")(options),
  findUp() {},
  getEnv() {},
  mainFilename: "",
  path: { extname: () => "" },
  process: { argv: () => [], cwd: () => "" },
  readFileSync: () => "{}",
  stringWidth: (text) => text.length,
  y18n: {
    __: (text, ...values) => format(strings[text] ?? text, ...values),
    __n: (one, many, count, ...values) => format(count === 1 ? one : many, ...values),
    updateLocale: (given) => Object.assign(strings, given),
  },
};
`;

export const leanYargs = {
  name: "lean-yargs",
  setup(bundler) {
    bundler.onLoad({ filter: /yargs.lib.platform-shims.esm\.mjs$/ }, () => ({
      contents: YARGS_PLATFORM,
    }));
    // After each command, yargs lays out its whole help in case the handler asks for it.
    bundler.onLoad({ filter: /yargs.build.lib.command\.js$/ }, ({ path }) => ({
      contents: without(path, /yargs\S+\.cacheHelpMessage\(\);/),
    }));
    // This checks the types of the arguments of every call to yargs, as TypeScript has already.
    bundler.onLoad({ filter: /yargs.build.lib.argsert\.js$/ }, () => ({
      contents: "export function argsert() {}",
    }));
  },
};
