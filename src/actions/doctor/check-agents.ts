import { agentNamed, AGENTS, type AgentName } from "../../agents/list.js";
import { sessions } from "../../agents/sessions.js";
import { namesOf } from "../../agents/settings/values.js";
import type { Repository } from "../../git/repository.js";
import { groupBy, unique } from "../../support/lists.js";
import { localMinute } from "../../support/time.js";
import { mainWorktree, siteOf, type Site } from "../setup/agent-site.js";
import { isInitialised } from "../setup/initialised.js";
import { conflicts, eventsIn, fileOf, initCommand } from "../setup/inspect-agents.js";
import { inspectAgent, lackingSettings } from "../setup/inspect-agents.js";
import { placeWarnings } from "../setup/surroundings.js";
import type { Checked, Observed } from "./finding.js";

/** The agents that are set up for this worktree, or that were meant to be. */
export function agentsToCheck(repo: Repository): AgentName[] {
  return AGENTS.filter((agent) => sitesOf(repo, agent).length > 0 || unreadFile(repo, agent));
}

/** An agent skips hooks that it does not trust without a word, so only a run shows that they work. */
export function checkAgent(repo: Repository, agent: AgentName): Checked {
  const sites = sitesOf(repo, agent);
  const site = sites.find(({ target }) => !target.global || isInitialised(repo));
  const lastRun = lastRunOf(repo, agent);
  const summary = lastRun ? `its hooks last ran here at ${localMinute(new Date(lastRun))}` : "";
  if (!site) return { summary, found: [notServed(repo, agent)] };
  // The user chose these settings, so they fail no check.
  const chosen = conflicts(site, agent).map((conflict) => ({ ...conflict, harmless: true }));
  const found: Observed[] = [...gapsIn(site, agent), ...chosen];
  if (!lastRun) {
    const { todo } = agentNamed(agent).setUp(site.target);
    const message = "its hooks have never run in this worktree, or not in the last 30 days";
    found.push({ message, remedy: todo, harmless: true });
  } else if (found[0]) found[0].message = `${summary}, but ${found[0].message}`;
  if (repo.layout.standalone) {
    const warnings = placeWarnings(repo);
    found.push(...warnings.map(({ message, hint }) => ({ message, remedy: hint, harmless: true })));
  }
  return { summary, found };
}

const sitesOf = (repo: Repository, agent: AgentName): Site[] =>
  [siteOf(repo), siteOf(repo, true)].filter((site) => inspectAgent(site, agent));

function lastRunOf(repo: Repository, agent: AgentName): number {
  const own = [...sessions.newest(repo)].filter(
    (session) => session.agent === agent && session.worktree === repo.root,
  );
  return own.reduce((latest, { activeAt = 0 }) => Math.max(latest, activeAt), 0);
}

/** A linked worktree's own hooks, for an agent that never reads them. */
function unreadFile(repo: Repository, agent: AgentName): string | undefined {
  const site = siteOf(repo);
  const { hooks } = agentNamed(agent).setUp(site.target);
  if (!hooks?.mainWorktreeOnly || !mainWorktree(site)) return undefined;
  return hooks.files.find((path) => eventsIn(site, agent, path).length > 0);
}

function notServed(repo: Repository, agent: AgentName): Observed {
  const path = unreadFile(repo, agent);
  if (path === undefined) {
    const message = "your user-level hooks do nothing here, since 'init' has not run";
    return { message, remedy: "run 'git checkpoint init' in a repository", harmless: true };
  }
  return {
    message: `${agentNamed(agent).title} ignores ${path} here, and reads only the main worktree's`,
    remedy: `run 'git checkpoint init --agent ${agent}', which puts the hooks there`,
  };
}

function gapsIn(site: Site, agent: AgentName): Observed[] {
  const { hooks } = agentNamed(agent).setUp(site.target);
  const { path = "", missing = [] } = inspectAgent(site, agent) ?? {};
  const remedy = `run ${initCommand(site, agent)}`;
  // An earlier release's set-up has no hook at a request, and still saves and resumes.
  const harmless = hooks?.events.every(
    ([theirs, ours]) => ours === "prompt" || !missing.includes(theirs),
  );
  const gaps = missing.length > 0 ? [{ path, what: `our hooks for ${missing.join(", ")}` }] : [];
  for (const setting of lackingSettings(site, agent)) {
    const what = `our '${setting.at.join(".") || namesOf(setting).join()}' settings`;
    gaps.push({ path: fileOf(site, setting), what });
  }
  if (gaps.length === 0) return [];
  const byFile = [...groupBy(gaps, (gap) => gap.path)].map(
    ([file, own]) => `${file} lacks ${unique(own.map(({ what }) => what)).join(", ")}`,
  );
  return [{ message: byFile.join("; "), remedy, harmless: harmless ?? true }];
}
