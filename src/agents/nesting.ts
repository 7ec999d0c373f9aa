import type { Environment } from "../git/run.js";
import { tryReadText } from "../support/files.js";

const MAX_ANCESTORS = 32;

/**
 * Of some variables, those that the nearest process above us added: it was started without them.
 * They are all returned where that cannot be told, as on systems other than Linux.
 */
export function setLast(variables: readonly string[], env: Environment): readonly string[] {
  let pid: string | undefined = "self";
  for (let depth = 0; pid && depth < MAX_ANCESTORS; depth++) {
    const started = tryReadText(`/proc/${pid}/environ`, "utf8");
    if (!started) break;
    const added = variables.filter((name) => !`\0${started}`.includes(`\0${name}=${env[name]}\0`));
    if (added.length > 0) return depth === 0 ? variables : added;
    pid = /^PPid:\s*(\d+)/m.exec(tryReadText(`/proc/${pid}/status`, "utf8") ?? "")?.[1];
  }
  return variables;
}
