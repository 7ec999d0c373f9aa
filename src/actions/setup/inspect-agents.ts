import { existsSync } from "node:fs";
import { extname, join, resolve } from "node:path";
import { agentNamed, AGENTS, type AgentName } from "../../agents/list.js";
import type { Setting } from "../../agents/set-up.js";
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
  return settings.flatMap((setting) => {
    const found = [...setting.files, ...(setting.alsoIn ?? [])].map((path) =>
      readSettings(site, path, (text) => syntaxOf(path).read(text, setting.at)),
    );
    const lacking = only(setting, (name) => !found.some((container) => holds(container, name)));
    return namesOf(lacking).length > 0 ? lacking : [];
  });
}

function readSettings<T>(site: Site, path: string, read: (text: string) => T): T | undefined {
  try {
    return read(toSettingsText(readAt(site, path), syntaxOf(path).empty).text);
  } catch {
    // The agent cannot read it either.
    return undefined;
  }
}
