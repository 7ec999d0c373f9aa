import { execFileSync } from "node:child_process";

/** Whether the git on PATH is at least this version. */
export function gitIsAtLeast(major: number, minor: number): boolean {
  const [, first, second] = /(\d+)\.(\d+)/.exec(String(execFileSync("git", ["version"]))) ?? [];
  return Number(first) * 1000 + Number(second) >= major * 1000 + minor;
}
