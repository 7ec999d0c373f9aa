import type { Environment } from "../git/run.js";

/**
 * On Windows, git starts us through npm's `sh` script, and that shell turns `/review it` into
 * `C:/Program Files/Git/review it`. This takes git's folder off again, unless the result of the
 * conversion is a file that exists.
 */
export function undoPathConversion(
  argv: readonly string[],
  env: Environment,
  exists: (path: string) => boolean,
): string[] {
  const root = shellRoot(env);
  if (!root || env.MSYS_NO_PATHCONV !== undefined || env.MSYS2_ARG_CONV_EXCL === "*") {
    return [...argv];
  }
  return argv.map((word) => {
    // The shell converts a whole word, the value of a short option, or what follows an equals sign.
    const [, before = "", path = ""] = /^(|-\w|[^=]*=)([a-z]:\/[^]*)$/i.exec(word) ?? [];
    const converted = path.toLowerCase().startsWith(`${root.toLowerCase()}/`) && !exists(path);
    return converted ? before + path.slice(root.length) : word;
  });
}

/** The folder that the shell calls `/`. Git sets the first variable, and Git Bash the second. */
function shellRoot({ GIT_EXEC_PATH = "", EXEPATH = "" }: Environment): string {
  const slashed = (path: string): string => path.replaceAll("\\", "/");
  const [, root] = /^(.+)\/[^/]+\/libexec\/git-core\/?$/.exec(slashed(GIT_EXEC_PATH)) ?? [];
  return root ?? slashed(EXEPATH).replace(/(\/usr)?\/bin\/?$|\/$/, "");
}
