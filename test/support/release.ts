import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";
import { PROJECT } from "./environment.mjs";

const FIRST_RELEASE = "91cc15a";

/** False in a shallow clone, and in a copy of the sources with no history. */
export const hasFirstRelease =
  spawnSync("git", ["cat-file", "-e", `${FIRST_RELEASE}^{commit}`], { cwd: PROJECT }).status === 0;

/** Builds the first release from this repository's history, once a run, and returns its command. */
export function buildFirstRelease() {
  const folder = join(inject("runFolder"), "first-release");
  if (!existsSync(folder)) {
    const built = build();
    try {
      renameSync(built, folder);
    } catch (error) {
      // Another worker may have finished first.
      if (!existsSync(folder)) throw error;
    }
  }
  return join(folder, "bin", "git-checkpoint.cjs");
}

function build() {
  const cwd = mkdtempSync(join(inject("runFolder"), "release-"));
  const input = execFileSync(
    "git",
    ["archive", FIRST_RELEASE, "bin", "src", "package.json", "tsconfig.json"],
    { cwd: PROJECT, maxBuffer: 2 ** 28 },
  );
  execFileSync("tar", ["-x"], { cwd, input });
  symlinkSync(join(PROJECT, "node_modules"), join(cwd, "node_modules"), "junction");
  execFileSync(process.execPath, ["bin/build.mjs"], { cwd });
  return cwd;
}
