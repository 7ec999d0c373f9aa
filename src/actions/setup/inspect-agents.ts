import { existsSync } from "node:fs";
import { extname, join, resolve } from "node:path";
import { agentNamed, AGENTS, type AgentName } from "../../agents/list.js";
import { isOtherServer, MCP_NAME, type Setting } from "../../agents/set-up.js";
import { toSettingsText } from "../../agents/settings/file.js";
import { eventsOf, hookedEvents } from "../../agents/settings/hooks.js";
import { JSON_VALUES } from "../../agents/settings/json-values.js";
import { TOML_VALUES } from "../../agents/settings/toml-values.js";
import { holds, namesOf, only, type Syntax } from "../../agents/settings/values.js";
import type { Repository } from "../../git/repository.js";
import { mainWorktree, readAt, siteOf, type Site } from "./agent-site.js";

export interface InstalledAgent {
  agent: AgentName;
  path: string;
  /** The agent's events that do not call us. */
  missing: string[];
}

export const syntaxOf = (path: string): Syntax =>
  extname(path) === ".toml" ? TOML_VALUES : JSON_VALUES;

/** The agents that call us in this worktree, or with `global` from the user's own settings. */
export function inspectAgents(repo: Repository, { global = false } = {}): InstalledAgent[] {
  return AGENTS.flatMap((agent) => inspectAgent(siteOf(repo, global), agent) ?? []);
}

/** Undefined when the agent does not call us from the files that it reads for a site. */
export function inspectAgent(site: Site, agent: AgentName): InstalledAgent | undefined {
  const { hooks, plugin } = agentNamed(agent).setUp(site.target);
  if (plugin) {
    const { path } = plugin;
    return existsSync(resolve(site.repo.root, path)) ? { agent, path, missing: [] } : undefined;
  }
  const main = hooks?.mainWorktreeOnly && mainWorktree(site);
  const files = hooks?.files.map((path) => (main ? join(main, path) : path)) ?? [];
  const hooked = files.map((path) => eventsIn(site, agent, path));
  const path = files.find((_, at) => hooked[at]?.length);
  const missing = eventsOf(agent).filter((event) => !hooked.flat().includes(event));
  return path === undefined ? undefined : { agent, path, missing };
}

export function eventsIn(site: Site, agent: AgentName, path: string): string[] {
  return readSettings(site, path, (text) => hookedEvents(text, agent, site.target)) ?? [];
}

/** The file that a setting goes in. */
export function fileOf({ repo }: Site, { files }: Setting): string {
  return files.find((path) => existsSync(resolve(repo.root, path))) ?? files[0];
}

/** An agent's settings, each cut down to what none of its files has yet. */
export function lackingSettings(site: Site, agent: AgentName): Setting[] {
  const { settings = [] } = agentNamed(agent).setUp(site.target);
  const isNameTaken = otherServerIn(site, agent) !== undefined;
  return settings.flatMap((setting) => {
    if (setting.forTools && isNameTaken) return [];
    const { files, alsoIn = [], at, impliedBy } = setting;
    const found = [...files, ...alsoIn].map((path) => valueIn(site, path, at));
    if (impliedBy && found.includes(impliedBy)) return [];
    const lacking = only(setting, (name) => !found.some((container) => holds(container, name)));
    return namesOf(lacking).length > 0 ? lacking : [];
  });
}

/** What the user's own settings do against ours, which `init` must not change. */
export function conflicts(site: Site, agent: AgentName): { message: string; remedy: string }[] {
  const found = [];
  const server = otherServerIn(site, agent);
  if (server !== undefined) {
    found.push({
      message: `${server} has another MCP server named '${MCP_NAME}', so ours is not registered`,
      remedy: `rename that one, and run ${initCommand(site, agent)}`,
    });
  }
  const [at, off] = agentNamed(agent).setUp(site.target).hooks?.offSwitch ?? [];
  if (!at) return found;
  // The project's files outrank the user's, and the first that has the setting decides.
  const [decisive] = [siteOf(site.repo), siteOf(site.repo, true)].flatMap((each) =>
    (agentNamed(agent).setUp(each.target).hooks?.files ?? [])
      .map((path) => ({ path, value: valueIn(each, path, at) }))
      .filter(({ value }) => value !== undefined),
  );
  if (!decisive || decisive.value !== off) return found;
  const message = `'${at.join(".")}' in ${decisive.path} turns hooks off`;
  return [...found, { message, remedy: "remove it" }];
}

export const initCommand = ({ target }: Site, agent: AgentName): string =>
  `'git checkpoint init --agent ${agent}${target.global ? " --global" : ""}'`;

/** The file in which something else has our server's name. */
function otherServerIn(site: Site, agent: AgentName): string | undefined {
  const { settings = [] } = agentNamed(agent).setUp(site.target);
  const server = settings.find((setting) => namesOf(setting).includes(MCP_NAME));
  return server?.files.find((path) => isOtherServer(valueIn(site, path, [...server.at, MCP_NAME])));
}

const valueIn = (site: Site, path: string, at: readonly string[]): unknown =>
  readSettings(site, path, (text) => syntaxOf(path).read(text, at));

function readSettings<T>(site: Site, path: string, read: (text: string) => T): T | undefined {
  try {
    return read(toSettingsText(readAt(site, path), syntaxOf(path).empty).text);
  } catch {
    // The agent cannot read it either.
    return undefined;
  }
}
