import type { SetupReport } from "../actions/setup/install.js";
import { agentNamed } from "../agents/list.js";
import { EXIT } from "../support/errors.js";
import type { Flags } from "./command.js";
import type { Context } from "./context.js";
import { styled } from "./output.js";

export const SETUP_FLAGS = {
  "shared-hooks": { type: "switch", help: "edit a hooks folder that other repositories use too" },
  "dry-run": { type: "switch", help: "say what would change, and change nothing" },
} as const satisfies Flags;

const WOULD = { created: "create", updated: "update", removed: "remove", moved: "move" };

/** Prints what `init` or `uninstall` did, and returns the exit status. */
export function printSetup({ out, reporter }: Context, report: SetupReport, json = false): number {
  const { changes, todo, problems, dryRun, agentsFound = [] } = report;
  for (const { message, hint } of problems) reporter.warn(message, hint);
  if (json) out.json(report);
  else {
    for (const { action, path, what, details = [] } of changes) {
      out.line(styled("green", dryRun ? `would ${WOULD[action]}` : action), ` ${path}: ${what}`);
      for (const detail of details) out.line(`    ${detail}`);
    }
    if (changes.length === 0) out.line("Nothing to change.");
    for (const { message, line, harmless } of todo) {
      const label = harmless ? "note:" : "to do:";
      out.line(styled("yellow", label), ` ${message}`, line ? `:\n    ${line}` : "");
    }
    for (const agent of agentsFound) {
      const command = `git checkpoint init --agent ${agent}`;
      out.line(styled("yellow", "found"), ` ${agentNamed(agent).title}; to set it up: ${command}`);
    }
  }
  return problems.length > 0 ? EXIT.negative : EXIT.ok;
}
