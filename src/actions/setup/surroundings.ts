import { existsSync, statSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { namesIn, orElse } from "../../agents/folders.js";
import { agentNamed, AGENTS, type AgentName } from "../../agents/list.js";
import { homeFolder, type Repository } from "../../git/repository.js";
import { siteOf } from "./agent-site.js";
import { inspectAgent, lackingSettings } from "./inspect-agents.js";

/** The agents on this machine that have no set-up for this worktree, or an older release's. */
export function agentsToSetUp(repo: Repository): AgentName[] {
  const sites = [siteOf(repo), siteOf(repo, true)];
  return AGENTS.filter((agent) => {
    const present = sites.filter((site) => inspectAgent(site, agent));
    if (present.length === 0) return isInstalled(repo, agent);
    return present.every(
      (site) => inspectAgent(site, agent)?.missing.length || lackingSettings(site, agent).length,
    );
  });
}

/** An editor may have no command on PATH, so the folder of its settings counts too. */
function isInstalled(repo: Repository, agent: AgentName): boolean {
  const declaration = agentNamed(agent);
  const { programs = [agent] } = declaration;
  const { hooks } = declaration.setUp(siteOf(repo, true).target);
  const suffixes = process.platform === "win32" ? [".exe", ".cmd"] : [""];
  const folders = (repo.env.PATH ?? repo.env.Path ?? "").split(delimiter).filter(Boolean);
  const names = programs.flatMap((program) => suffixes.map((suffix) => program + suffix));
  const isOnPath = folders.some((folder) => names.some((name) => isFile(join(folder, name))));
  return isOnPath || (!!hooks && existsSync(dirname(hooks.files[0])));
}

const isFile = (path: string): boolean => orElse(false, () => statSync(path).isFile());

const MAX_FOLDERS = 2000;
const MAX_NAMED = 5;

/** The repositories one or two folders down, as a list for a message. Empty when there are none. */
export function repositoriesBelow({ root, layout }: Repository): string {
  const children = (folder: string): string[] =>
    namesIn(join(root, folder))
      .filter((name) => !name.startsWith(".") && name !== "node_modules")
      .map((name) => (folder ? `${folder}/${name}` : name));
  // Inside a repository, a `.git` that is a file is a submodule's, which nobody takes for ours.
  const isRepository = (folder: string): boolean =>
    orElse(false, () => statSync(join(root, folder, ".git")).isDirectory() || layout.standalone);
  const first = children("").slice(0, MAX_FOLDERS);
  const second = first.filter((folder) => !isRepository(folder)).flatMap(children);
  const found = [...first, ...second.slice(0, MAX_FOLDERS)].filter(isRepository).sort();
  const more = found.length > MAX_NAMED ? ` and ${found.length - MAX_NAMED} more` : "";
  return found.slice(0, MAX_NAMED).join(", ") + more;
}

/** What is wrong with a folder as a place for an agent's hooks. */
export function placeWarnings(repo: Repository): { message: string; hint: string }[] {
  const below = repositoriesBelow(repo);
  const warnings = [];
  if (below) {
    warnings.push({
      message: `checkpoints saved here keep no files, branch or commit of the repositories below: ${below}`,
      hint: "run 'git checkpoint init --agent <name>' in each of them, and start the agent there",
    });
  } else if (repo.layout.standalone) {
    warnings.push({
      message: "this folder is not a git repository, so its checkpoints keep no files",
      hint: "to have them kept, run 'git init' and set the agent up again",
    });
  }
  if (repo.root === homeFolder(repo.env)) {
    warnings.push({
      message: "an agent may run the home folder's hooks in every folder",
      hint: "uninstall, and use --global to serve only the repositories where init has run",
    });
  }
  return warnings;
}
