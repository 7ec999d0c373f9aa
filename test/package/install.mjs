// Installs the package as users do, outside the checkout, and uses it. It needs the npm registry
// and rebuilds dist/, so it is not part of `npm test`.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { PROJECT, sealedEnvironment } from "../support/environment.mjs";

const root = mkdtempSync(join(tmpdir(), "checkpoint-install-"));
const sealed = sealedEnvironment(join(root, "home"));
const run = (cwd, env, program, ...args) =>
  execFileSync(program, args, { cwd, env, encoding: "utf8" });
const npm = (cwd, ...args) =>
  run(cwd, process.env, process.execPath, process.env.npm_execpath, ...args, "--loglevel=error");

function useCommand(prefix) {
  const env = { ...sealed, PATH: [join(prefix, "bin"), prefix, sealed.PATH].join(delimiter) };
  const repo = mkdtempSync(join(root, "repo-"));
  const git = (...args) => run(repo, env, "git", ...args);
  git("init", "--quiet");
  git("checkpoint", "init");
  git("checkpoint", "-m", "Installed and running", "--render", "snapshot");
  git("commit", "--quiet", "--allow-empty", "-m", "Seen by the hook");
  assert.match(git("checkpoint", "log"), /Seen by the hook\n.*Installed and running\n$/);
  assert.match(readFileSync(join(repo, "snapshot.md"), "utf8"), /Installed and running/);
  if (process.platform !== "win32" && !spawnSync("man", ["--version"]).error) {
    assert.match(git("checkpoint", "--help"), /SUBCOMMANDS/);
  }
}

function useLibrary(tarball) {
  const app = join(root, "app");
  mkdirSync(app);
  writeFileSync(join(app, "package.json"), '{ "type": "module" }');
  npm(app, "install", tarball);
  const [, example] = /```ts\n([^]*?)```/.exec(
    readFileSync(join(PROJECT, "docs/library.md"), "utf8"),
  );
  writeFileSync(join(app, "main.ts"), example);
  const types = ["--types", "node", "--typeRoots", join(PROJECT, "node_modules/@types")];
  const compiler = join(PROJECT, "node_modules/typescript/bin/tsc");
  run(
    app,
    sealed,
    process.execPath,
    compiler,
    "--strict",
    "--module",
    "nodenext",
    ...types,
    "main.ts",
  );
  run(app, sealed, "git", "init", "--quiet");
  assert.match(run(app, sealed, process.execPath, "main.js"), /Token refresh race fixed/);
}

/** A repository of the files as they are now, committed or not. */
function copyOfProject() {
  const copy = join(root, "source");
  const files = run(
    PROJECT,
    process.env,
    "git",
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
  );
  for (const file of files.split("\0").filter(Boolean))
    cpSync(join(PROJECT, file), join(copy, file));
  for (const args of [
    ["init", "--quiet"],
    ["add", "."],
    ["commit", "--quiet", "-m", "Source"],
  ]) {
    run(copy, sealed, "git", ...args);
  }
  return copy;
}

try {
  const tarball = join(
    root,
    npm(PROJECT, "pack", "--pack-destination", root).trim().split("\n").at(-1),
  );
  npm(root, "install", "--global", "--prefix", join(root, "it's packed"), tarball);
  useCommand(join(root, "it's packed"));
  useLibrary(tarball);
  const url = `git+${pathToFileURL(copyOfProject()).href}`;
  const flags = ["--global", "--install-links", "--allow-git=all"];
  npm(root, "install", ...flags, "--prefix", join(root, "from-git"), url);
  useCommand(join(root, "from-git"));
  console.log("The command and the library work from a tarball, and the command from a git URL.");
} finally {
  rmSync(root, { recursive: true, force: true });
}
