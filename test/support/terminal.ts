import type { Scratch } from "./scratch.js";

/** Runs a command line on a terminal, with util-linux's `script`. */
export async function onTerminal(repo: Scratch, line: string, env = {}) {
  const { stdout } = await repo.exec("script", "-qec", line, "/dev/null", {
    env: { TERM: "xterm", ...env },
  });
  return stdout.replaceAll("\r\n", "\n");
}
