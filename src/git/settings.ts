import type { Repository } from "./repository.js";

/** One edit of the repository's own config file. */
export type ConfigChange =
  | { set: string; value: string }
  | { add: string; value: string }
  /** Removes every value, or only those equal to `value`. Git fails if there is none. */
  | { unset: string; value?: string }
  | { removeSection: string };

/** `repo.config` was read when the repository was opened, so it does not show the change. */
export async function changeConfig(repo: Repository, change: ConfigChange): Promise<void> {
  await repo.git(["config", "--local", ...argumentsOf(change)]);
}

function argumentsOf(change: ConfigChange): string[] {
  if ("set" in change) return [change.set, change.value];
  if ("add" in change) return ["--add", change.add, change.value];
  if ("removeSection" in change) return ["--remove-section", change.removeSection];
  const { unset, value } = change;
  const pattern = value?.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return ["--unset-all", unset, ...(pattern === undefined ? [] : [`^${pattern}$`])];
}

/** The values that the repository's own config file has now. */
export async function localConfigValues(repo: Repository, name: string): Promise<string[]> {
  const { stdout } = await repo.tryGit(["config", "--local", "--get-all", name]);
  return stdout.toString().split("\n").filter(Boolean);
}

/** The shell command that git would use, from `git var`. Empty when there is none. */
export function gitVariable(repo: Repository, name: "GIT_PAGER" | "GIT_EDITOR"): Promise<string> {
  return repo.git(["var", name]).catch(() => "");
}

/** Such as `2.39.5`. */
export async function gitVersion(repo: Repository): Promise<string> {
  return /\d+\.\d+(\.\d+)?/.exec(await repo.git(["version"]))?.[0] ?? "0";
}
