#!/usr/bin/env node
"use strict";
// Start-up is most of a command's cost. So the frequent commands have bundles of their own, and
// each runs from a V8 code cache that holds only the functions that it has used. A bundle is a set
// of chunks, and a chunk runs when it is first imported.
const fs = require("node:fs");
const path = require("node:path");
const { Script } = require("node:vm");

const launcher = path.join(__dirname, "git-checkpoint.cjs");
const dist = path.join(__dirname, "..", "dist");

const imported = new Map();

function importChunk(id) {
  if (!imported.has(id)) {
    const run = own[id] ?? (all ??= load("all"))[id];
    if (!run) throw new Error("git-checkpoint was upgraded while it ran");
    imported.set(id, run());
  }
  return imported.get(id);
}

const builtins = new Map();

/** Node's `require` takes its time even over a module that it has loaded. */
function requireOnce(id) {
  if (!builtins.has(id)) builtins.set(id, require(id));
  return builtins.get(id);
}

function load(name) {
  const filename = path.join(dist, `${name}.cjs`);
  const source = fs.readFileSync(filename, "latin1");
  // V8 checks only the length of the source, so the name holds the hash that ends the bundle.
  const build = source.slice(-13, -1);
  const cacheFile = path.join(cacheFolder(), `${build}-${process.version}-${process.arch}-${use}`);
  const cache = readCache(cacheFile);
  const script = new Script(source, { filename, cachedData: cache?.subarray(0, -1) });
  // Later runs take other paths, so the cache is written again now and then, ever more seldom. Its
  // last byte counts the times.
  const generation = cache && !script.cachedDataRejected ? cache.at(-1) : 0;
  if (Math.random() * 2 ** generation <= 4) {
    process.once("exit", (code) => code === 0 && writeCache(cacheFile, script, generation + 1));
  }
  return script.runInThisContext()(importChunk, requireOnce, launcher);
}

/** Beside the bundles, unless the install belongs to someone else. */
function cacheFolder() {
  try {
    fs.accessSync(dist, fs.constants.W_OK);
    return path.join(dist, "cache");
  } catch {
    const { XDG_CACHE_HOME, LOCALAPPDATA, HOME } = process.env;
    const user = XDG_CACHE_HOME || LOCALAPPDATA || (HOME && path.join(HOME, ".cache"));
    return path.join(user || dist, "git-checkpoint");
  }
}

function readCache(file) {
  try {
    return fs.readFileSync(file);
  } catch {
    return undefined;
  }
}

function writeCache(file, script, generation) {
  const temporary = `${file}.${process.pid}`;
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    const descriptor = fs.openSync(temporary, "w");
    fs.writeFileSync(descriptor, Buffer.concat([script.createCachedData(), Buffer.of(generation)]));
    // V8 trusts the bytes, so a power cut must not leave part of them under the real name.
    fs.fsyncSync(descriptor);
    fs.closeSync(descriptor);
    fs.renameSync(temporary, file);
  } catch {
    // Without a cache it only starts more slowly.
  }
}

const [first = "--", second = ""] = process.argv.slice(2);
const isWord = (text) => /^[a-z][a-z-]{0,15}$/.test(text);
const command = isWord(first) ? first : /^-(?!h$|-help$)/.test(first) ? "save" : "help";
const hasOwnBundle = fs.existsSync(path.join(dist, `${command}.cjs`));
const isVaried = (command === "hook" || command === "render") && isWord(second);
const use = isVaried ? `${command}-${second}` : command;
const own = load(hasOwnBundle ? command : "all");
let all;
importChunk(own.start);
