import { posix } from "node:path";
import type { Repository } from "../../git/repository.js";
import { UsageError, UserError } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import { decodeText } from "../../support/text.js";
import { AGENTS, isAgentName, type AgentName } from "../../agents/names.js";
import { Editor, type AgentSetup } from "../../agents/settings/editor.js";
import { toSettingsText } from "../../agents/settings/file.js";
import { addHooks, hookedEvents, removeHooks } from "../../agents/settings/hooks.js";
import { parseSettings, valueAt } from "../../agents/settings/jsonc.js";
import { outlineOf } from "../../agents/settings/outline.js";
import { PROFILES } from "../../agents/settings/profiles.js";
import { removeReceipt } from "../../agents/settings/receipt.js";
import { isUneditedSkill, SKILL_NAME, skillFile } from "../../agents/skill.js";

export { AGENTS, type AgentName, type AgentSetup };

export interface AgentSetupOptions {
  dryRun?: boolean;
}

export interface InstalledAgent {
  agent: AgentName;
  path: string;
  /** The agent's events that do not call us. */
  missing: string[];
}

const skillPath = (agent: AgentName): string => `${PROFILES[agent].skills}/${SKILL_NAME}/SKILL.md`;
const hooksOf = (agent: AgentName): string => `hooks for ${PROFILES[agent].title}`;

/** Adds our hooks to an agent's settings for this worktree, and the skill. Twice changes nothing. */
export async function installAgent(
  repo: Repository,
  agent: string,
  { dryRun = false }: AgentSetupOptions = {},
): Promise<AgentSetup> {
  if (!isAgentName(agent)) {
    throw new UsageError(`'${agent}' is not a known agent`, {
      hint: `use one of: ${AGENTS.join(", ")}`,
    });
  }
  if (!repo.layout.workTree && !repo.layout.standalone) {
    throw new UserError("there is no work tree for an agent to work in", {
      hint: "run this in a checkout",
    });
  }
  const editor = new Editor(repo, dryRun);
  const { settings, personal } = PROFILES[agent];
  if (await editor.attempt(settings[0], () => installHooks(editor, agent))) {
    await editor.attempt(skillPath(agent), () => installSkill(editor, skillPath(agent)));
    if (personal) editor.result.personalFiles.push(settings[0]);
  }
  return editor.result;
}

async function installHooks(editor: Editor, agent: AgentName): Promise<void> {
  const { settings, offSwitch, todo } = PROFILES[agent];
  const [path] = settings;
  const bytes = editor.read(path);
  const file = toSettingsText(bytes);
  const root = parseSettings(file.text);
  if (offSwitch && valueAt(root, ...offSwitch[0])?.value === offSwitch[1]) {
    editor.result.todo.push(`'${offSwitch[0].join(".")}' in ${path} turns hooks off; remove it`);
  }
  const text = addHooks(file.text, agent, inspect(editor, agent).missing);
  if (text === file.text) return;
  const hadSome = hookedEvents(file.text, agent).length > 0;
  // A file that holds some of our hooks is not the one to go back to.
  if (!hadSome) editor.receipt.outlines[path] = bytes && outlineOf(file.original);
  await editor.write(path, file.encode(text), hooksOf(agent));
  editor.result.todo.push(todo);
}

async function installSkill(editor: Editor, path: string): Promise<void> {
  const bytes = editor.read(path);
  const existing = bytes && decodeText(bytes).replaceAll("\r\n", "\n");
  if (existing === skillFile()) return;
  if (existing === null || isUneditedSkill(existing)) {
    return editor.write(path, Buffer.from(skillFile()), "the skill");
  }
  editor.result.todo.push(`${path} was edited and is kept; delete it to get the current one`);
}

/** Removes our hooks and skills, and nothing else, from every agent's files in this worktree. */
export async function uninstallAgents(
  repo: Repository,
  { dryRun = false }: AgentSetupOptions = {},
): Promise<AgentSetup> {
  const editor = new Editor(repo, dryRun);
  for (const agent of AGENTS) {
    for (const path of PROFILES[agent].settings) {
      await editor.attempt(path, () => uninstallHooks(editor, agent, path));
    }
  }
  const skills = unique(AGENTS.map(skillPath));
  for (const path of skills) await editor.attempt(path, () => uninstallSkill(editor, path));
  editor.removeFolders([...editor.receipt.folders, ...skills.map((path) => posix.dirname(path))]);
  if (!dryRun && editor.result.problems.length === 0) removeReceipt(repo);
  return editor.result;
}

async function uninstallHooks(editor: Editor, agent: AgentName, path: string): Promise<void> {
  const bytes = editor.read(path);
  const file = toSettingsText(bytes);
  if (!bytes || !file.text.includes("checkpoint hook")) return;
  const outline = editor.receipt.outlines[path];
  const text = removeHooks(file.text, agent, outline?.trim() || "{}");
  if (hookedEvents(text, agent).length > 0) {
    editor.result.todo.push(`a command of your own in ${path} still runs 'git checkpoint hook'`);
  }
  if (text === file.text) return;
  const isEmptied = text.trim() === "{}";
  if (isEmptied && outline === null) return editor.remove(path, hooksOf(agent));
  const restored = isEmptied && outline?.trim() === "" ? outline : text;
  await editor.write(path, file.encode(restored), hooksOf(agent));
}

async function uninstallSkill(editor: Editor, path: string): Promise<void> {
  const bytes = editor.read(path);
  if (!bytes) return;
  if (isUneditedSkill(decodeText(bytes))) return editor.remove(path, "the skill");
  editor.result.todo.push(`${path} was edited and is kept; delete it if you do not want it`);
}

/** The agents that call us in this worktree. */
export function inspectAgents(repo: Repository): InstalledAgent[] {
  const editor = new Editor(repo, true);
  return AGENTS.map((agent) => inspect(editor, agent)).filter(
    ({ agent, missing }) => missing.length < PROFILES[agent].hooks.length,
  );
}

function inspect(editor: Editor, agent: AgentName): InstalledAgent {
  const { settings, hooks } = PROFILES[agent];
  const hooked = settings.map((path) => {
    try {
      return hookedEvents(toSettingsText(editor.read(path)).text, agent);
    } catch {
      // The agent cannot read it either.
      return [];
    }
  });
  const path = settings.find((_, at) => hooked[at]?.length) ?? settings[0];
  const missing = hooks.map(([event]) => event).filter((event) => !hooked.flat().includes(event));
  return { agent, path, missing };
}
