import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { PROJECT } from "./environment.mjs";

const FIRST_RELEASE = "91cc15a";

/** False in a shallow clone, and in a copy of the sources with no history. */
export const hasFirstRelease =
  spawnSync("git", ["cat-file", "-e", `${FIRST_RELEASE}^{commit}`], { cwd: PROJECT }).status === 0;

/** Builds the first release from this repository's history, and returns the path of its command. */
export function buildFirstRelease() {
  const cwd = mkdtempSync(join(process.env.SCRATCH_ROOT as string, "release-"));
  const input = execFileSync(
    "git",
    ["archive", FIRST_RELEASE, "bin", "src", "package.json", "tsconfig.json"],
    { cwd: PROJECT, maxBuffer: 2 ** 28 },
  );
  execFileSync("tar", ["-x"], { cwd, input });
  symlinkSync(join(PROJECT, "node_modules"), join(cwd, "node_modules"), "junction");
  execFileSync(process.execPath, ["bin/build.mjs"], { cwd });
  return join(cwd, "bin", "git-checkpoint.cjs");
}
