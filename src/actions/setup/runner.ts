import { existsSync, rmSync } from "node:fs";
import { makeSharedFolder, shareWithGroup } from "../../git/permissions.js";
import type { Repository } from "../../git/repository.js";
import { storePath } from "../../stores/paths.js";
import { writeFileAtomic } from "../../support/atomic-write.js";
import { readIfExists } from "../../support/files.js";
import type { Plan } from "./plan.js";
import { INCLUDE, RUNNER } from "./scripts.js";

export const scriptPath = (repo: Repository, name = ""): string =>
  storePath(repo, "hookScripts", name);

/** The Node and the launcher that `init` recorded, for a client whose PATH has neither. */
export function recordedCommand(repo: Repository): string[] {
  const text = String(readIfExists(scriptPath(repo, "command")) ?? "");
  return text.split("\n").filter(Boolean);
}

/** Without a launcher, the recorded one is kept, and failing that the hooks search PATH. */
export function planRunner(plan: Plan, launcher: string | undefined): void {
  const { repo } = plan;
  const command = launcher === undefined ? recordedCommand(repo) : [process.execPath, launcher];
  const files = { command: `${command.join("\n")}\n`, run: RUNNER, include: INCLUDE };
  const stale = Object.entries(files).filter(
    ([name, text]) => String(readIfExists(scriptPath(repo, name))) !== text,
  );
  if (stale.length === 0) return;
  const folder = scriptPath(repo);
  plan.add(existsSync(folder) ? "updated" : "created", folder, "the scripts that hooks run", () => {
    makeSharedFolder(repo, folder);
    for (const [name, text] of stale) {
      writeFileAtomic(scriptPath(repo, name), text);
      shareWithGroup(repo, scriptPath(repo, name));
    }
  });
}

export function planRunnerRemoval(plan: Plan): void {
  const folder = scriptPath(plan.repo);
  if (!existsSync(folder)) return;
  plan.add("removed", folder, "the scripts that hooks run", () =>
    rmSync(folder, { recursive: true }),
  );
}
