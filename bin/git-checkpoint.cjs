#!/usr/bin/env node
"use strict";
// Start-up is most of a command's cost, so the bundle runs from a V8 code cache. Each command has
// its own, holding only the functions that it ran.
const fs = require("node:fs");
const path = require("node:path");
const { Script } = require("node:vm");

const [first = "", second = ""] = process.argv.slice(2);
const dist = path.join(__dirname, "..", "dist");
const bundle = path.join(dist, first === "mcp" ? "mcp.cjs" : "cli.cjs");
const source = fs.readFileSync(bundle, "latin1");

// V8 checks only the length of the source, so the name holds the hash that ends the bundle.
const hasSubcommand = /^(hook|render)$/.test(first) && /^[a-z-]{1,16}$/.test(second);
const command = hasSubcommand ? `${first}-${second}` : /^[a-z]{1,16}$/.test(first) ? first : "save";
const build = source.slice(-13, -1);
const cacheFile = path.join(
  dist,
  "cache",
  `${build}-${process.version}-${process.arch}-${command}`,
);

function readCache() {
  try {
    return fs.readFileSync(cacheFile);
  } catch {
    return undefined;
  }
}

function writeCache(generation) {
  const temporary = `${cacheFile}.${process.pid}`;
  try {
    fs.mkdirSync(path.dirname(cacheFile), { recursive: true });
    const file = fs.openSync(temporary, "w");
    fs.writeFileSync(file, Buffer.concat([script.createCachedData(), Buffer.of(generation)]));
    // V8 trusts the bytes, so a power cut must not leave part of them under the real name.
    fs.fsyncSync(file);
    fs.closeSync(file);
    fs.renameSync(temporary, cacheFile);
  } catch {
    // A read-only install only starts more slowly.
  }
}

const cache = readCache();
const script = new Script(source, { filename: bundle, cachedData: cache?.subarray(0, -1) });
// Later runs take other paths, so the cache is written again now and then, ever more seldom. Its
// last byte counts the times.
const generation = cache && !script.cachedDataRejected ? cache.at(-1) : 0;
if (Math.random() * 2 ** generation <= 4) {
  process.once("exit", (code) => code === 0 && writeCache(generation + 1));
}
script.runInThisContext()(require, path.join(__dirname, "git-checkpoint.cjs"));
