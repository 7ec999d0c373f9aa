import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
export const LAUNCHER = join(PROJECT, "bin", "git-checkpoint.cjs");

// Only these come from outside, so no agent's or user's variable reaches the product.
const INHERITED =
  /^(PATH|TMPDIR|TEMP|TMP|SystemRoot|ComSpec|PATHEXT|GIT_DEFAULT_(HASH|REF_FORMAT))$/i;

/** An environment with a new home of its own, UTC, and a known author. */
export function sealedEnvironment(home, outside = process.env) {
  mkdirSync(home, { recursive: true });
  const settings = [
    "[user]\n\tname = A. Developer\n\temail = dev@example.com",
    "[init]\n\tdefaultBranch = main",
    // A compaction in the background would race the test that started it.
    "[gc]\n\tauto = 0\n\tautoDetach = false\n[maintenance]\n\tauto = false\n",
  ];
  writeFileSync(join(home, ".gitconfig"), settings.join("\n"));
  return {
    ...Object.fromEntries(Object.entries(outside).filter(([name]) => INHERITED.test(name))),
    HOME: home,
    USERPROFILE: home,
    TZ: "UTC",
    LANG: "C.UTF-8",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CEILING_DIRECTORIES: dirname(home),
  };
}

/** Makes a folder that holds a `git-checkpoint` for this checkout, and returns a PATH with it. */
export function pathWithCommand(folder, path = process.env.PATH) {
  mkdirSync(folder, { recursive: true });
  const quote = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
  const command = join(folder, "git-checkpoint");
  writeFileSync(command, `#!/bin/sh\nexec ${quote(process.execPath)} ${quote(LAUNCHER)} "$@"\n`);
  chmodSync(command, 0o755);
  return folder + delimiter + path;
}
