import { createContext, Script } from "node:vm";
import { errorCode, UserError } from "../support/errors.js";
import type { Rule } from "./spans.js";

export const PATTERN_SETTING = "checkpoint.redact";

// JavaScript would read these as sets of single letters, and silently miss the secret.
const POSIX_CLASSES: Record<string, string> = {
  alnum: "A-Za-z\\d",
  alpha: "A-Za-z",
  digit: "\\d",
  lower: "a-z",
  upper: "A-Z",
  xdigit: "\\dA-Fa-f",
  space: "\\s",
  blank: " \\t",
  graph: "!-~",
  print: " -~",
  punct: "!-/:-@\\[-`{-~",
};

const MARK = String.raw`\[redacted:[a-z\d-]+\]`;

/** One of the team's own patterns. One that cannot be used is an error, never a silent leak. */
export function teamRule(source: string): Rule {
  const body = source
    .replace(/^\(\?i\)/, "")
    .replace(/\[:([a-z]+):\]/g, (whole, name: string) => POSIX_CLASSES[name] ?? whole);
  const flags = source.startsWith("(?i)") ? "gmi" : "gm";
  let pattern: RegExp;
  try {
    // Marks are matched first and passed over, so that redacting twice changes nothing.
    pattern = new RegExp(`${MARK}|${new RegExp(body).source}`, flags);
  } catch {
    throw new UserError(
      `the setting '${PATTERN_SETTING}' holds '${source}', which is not a regular expression`,
      {
        hint: "correct it with 'git config --edit'",
      },
    );
  }
  const isMark = new RegExp(`^${MARK}$`);
  return function* (text) {
    for (const { index, 0: found } of text.matchAll(pattern)) {
      if (found && !isMark.test(found))
        yield { start: index, end: index + found.length, kind: "custom" };
    }
  };
}

const LIMIT_MS = 10_000;

/** Runs work that uses the team's patterns, which unlike ours may backtrack without end. */
export function timeLimiter(): <T>(work: () => T) => T {
  const script = new Script("work()");
  const context = createContext({});
  return <T>(work: () => T): T => {
    try {
      return script.runInContext(Object.assign(context, { work }), { timeout: LIMIT_MS }) as T;
    } catch (error) {
      if (errorCode(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      throw new UserError(
        `a pattern in '${PATTERN_SETTING}' ran for more than ${LIMIT_MS / 1000} seconds`,
        {
          hint: "rewrite it without nested repetition",
        },
      );
    }
  };
}
