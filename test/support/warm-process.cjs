// Runs the real launcher again and again in one process, which spares Node's start-up. Each run
// evaluates the bundles afresh, with its own arguments, environment, folder and standard streams.
const childProcess = require("node:child_process");
const fs = require("node:fs");
const { dirname, sep } = require("node:path");
const { startGitFromShells } = require("./git-from-shell.cjs");
require("./shifted-date.cjs");

const [node, , launcher, runFolder] = process.argv;
const project = dirname(dirname(launcher));
const reallyExit = process.exit;
const children = [];
let isRunning = false;

startGitFromShells(runFolder);
const { spawn } = childProcess;
childProcess.spawn = (...args) => children[children.push(spawn(...args)) - 1];

function start({ args, cwd, env, streams }) {
  streams.forEach((path, descriptor) => {
    // A file is opened under the lowest free number.
    fs.closeSync(descriptor);
    if (fs.openSync(path, descriptor === 0 ? "r" : "w") !== descriptor) process.abort();
  });
  for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  process.argv = [node, launcher, ...args];
  process.exitCode = undefined;
  for (const path of Object.keys(require.cache)) {
    if (path.startsWith(project + sep)) delete require.cache[path];
  }
  isRunning = true;
  process.channel.unref();
  // The command's own listeners come first, as they would before a real exit.
  process.once("beforeExit", () => process.nextTick(finish));
  require(launcher);
}

function finish() {
  if (!isRunning) return;
  isRunning = false;
  const status = process.exitCode ?? 0;
  process.emit("exit", status);
  for (const event of ["beforeExit", "exit", "SIGINT", "SIGTERM"]) {
    process.removeAllListeners(event);
  }
  // An exit would close these pipes, which is what ends an idle `git cat-file`.
  for (const child of children.splice(0)) child.stdin?.destroy();
  module.children.length = 0;
  process.channel.ref();
  process.send(status);
}

// Only a real exit stops work that is still under way.
process.exit = (status = process.exitCode) => {
  if (process.getActiveResourcesInfo().length > 0) reallyExit(status);
  process.exitCode = status;
  finish();
};

process.on("message", start);
