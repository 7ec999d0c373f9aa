import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LAUNCHER } from "../support/environment.mjs";

/** One run of `git checkpoint hook` by an agent. */
export interface HookCall {
  /** The words after `git checkpoint`. */
  args: string[];
  env: Record<string, string>;
  input: string;
  /** How long each transcript was at the time, by its path. */
  lineCounts: Record<string, number>;
  output: string;
  errors: string;
  /** False when the agent killed it. */
  finished: boolean;
}

const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** Writes a `git-checkpoint` into `bin` that keeps each call of an agent's hook under `calls`. */
export function writeCommand(bin: string, calls: string) {
  const command = `${quote(process.execPath)} ${quote(LAUNCHER)} "$@"`;
  const script = `#!/bin/sh
case "$*" in "hook "*--agent*) ;; *) exec ${command} ;; esac
call=${quote(calls)}/$(date +%s%N)-$$
mkdir "$call"
printf '%s\\0' "$@" >"$call/args"
env -0 >"$call/env"
cat >"$call/input"
find "$HOME" -name '*.jsonl' -exec wc -l {} + >"$call/line-counts" 2>/dev/null
${command} <"$call/input" >"$call/output" 2>"$call/errors"
status=$?
cat "$call/output"
: >"$call/finished"
cat "$call/errors" >&2
exit $status
`;
  for (const folder of [bin, calls]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(bin, "git-checkpoint"), script, { mode: 0o755 });
}

/** The calls so far, oldest first. */
export function readHookCalls(calls: string): HookCall[] {
  return readdirSync(calls)
    .sort()
    .map((name) => {
      const has = (part: string) => existsSync(join(calls, name, part));
      const read = (part: string) =>
        has(part) ? readFileSync(join(calls, name, part), "utf8") : "";
      const list = (part: string) => read(part).split("\0").slice(0, -1);
      return {
        args: list("args"),
        env: Object.fromEntries(list("env").map((pair) => pair.split(/=(.*)/s))),
        input: read("input"),
        lineCounts: Object.fromEntries(
          [...read("line-counts").matchAll(/(\d+) (.+)/g)].map(([, n, path]) => [path, Number(n)]),
        ),
        output: read("output"),
        errors: read("errors"),
        finished: has("finished"),
      };
    });
}
