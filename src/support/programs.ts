import { existsSync } from "node:fs";
import { win32 } from "node:path";

type Variables = Record<string, string | undefined>;

/** What to give `spawn` to run a program from PATH, and never one from the current folder. */
export function programPath(name: string, env: Variables): string {
  return process.platform === "win32" ? findOnWindows(name, env, existsSync) : name;
}

/**
 * Windows looks for a bare name in the current folder first, where a repository may have put a
 * `git.exe`. So the answer is always absolute, and for a missing program it fails to start as usual.
 */
export function findOnWindows(
  name: string,
  env: Variables,
  exists: (path: string) => boolean,
): string {
  const [, path = ""] = Object.entries(env).find(([key]) => key.toUpperCase() === "PATH") ?? [];
  const folders = path
    .split(";")
    .map((folder) => folder.replaceAll('"', ""))
    .filter((folder) => /^([a-z]:[\\/]|[\\/]{2})/i.test(folder));
  const candidates = folders.flatMap((folder) =>
    [".com", ".exe"].map((extension) => win32.join(folder, name + extension)),
  );
  return candidates.find(exists) ?? win32.join(win32.dirname(process.execPath), `${name}.exe`);
}
