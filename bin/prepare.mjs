import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";

const node = (...args) => execFileSync(process.execPath, args, { stdio: "inherit" });

// A global install from a git URL runs this script without the dev dependencies.
if (!existsSync("node_modules/esbuild")) {
  node(process.env.npm_execpath, "ci", "--global=false", "--include=dev", "--ignore-scripts");
}
node("bin/build.mjs");
node("node_modules/typescript/bin/tsc", "--noCheck");
