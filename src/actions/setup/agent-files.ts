import { projectSetUp } from "../../agents/settings/project.js";
import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { agentNamed, type AgentName } from "../../agents/list.js";
import { toSettingsText } from "../../agents/settings/file.js";
import { addHooks, eventsOf, hookedEvents, removeHooks } from "../../agents/settings/hooks.js";
import { parseSettings, valueAt } from "../../agents/settings/jsonc.js";
import { outlineOf } from "../../agents/settings/outline.js";
import { isUneditedSkill, skillFile } from "../../agents/skill.js";
import { hasTrackedLink, isInWorkTree } from "../../git/paths.js";
import type { Repository } from "../../git/repository.js";
import { UserError } from "../../support/errors.js";
import { followLinks, readLimited } from "../../support/files.js";
import { decodeText } from "../../support/text.js";
import type { Plan } from "./plan.js";
import { readReceipt } from "./receipt.js";

// Paths here are from the top of the work tree.

const MAX_SETTINGS_BYTES = 4 * 2 ** 20;

export interface InstalledAgent {
  agent: AgentName;
  path: string;
  /** The agent's events that do not call us. */
  missing: string[];
}

const hooksOf = (agent: AgentName): string => `hooks for ${agentNamed(agent).title}`;

function read({ root }: Repository, path: string): Buffer | null {
  const file = join(root, path);
  return existsSync(file) ? readLimited(file, MAX_SETTINGS_BYTES, `'${path}'`) : null;
}

export function inspectAgent(repo: Repository, agent: AgentName): InstalledAgent {
  const { files } = projectSetUp(agent).hooks;
  const hooked = files.map((path) => {
    try {
      return hookedEvents(toSettingsText(read(repo, path)).text, agent);
    } catch {
      // The agent cannot read it either.
      return [];
    }
  });
  const path = files.find((_, at) => hooked[at]?.length) ?? files[0];
  const missing = eventsOf(agent).filter((event) => !hooked.flat().includes(event));
  return { agent, path, missing };
}

export async function planAgentHooks(plan: Plan, path: string, agent: AgentName): Promise<void> {
  const { offSwitch } = projectSetUp(agent).hooks;
  const bytes = read(plan.repo, path);
  const file = toSettingsText(bytes);
  const root = parseSettings(file.text);
  if (offSwitch && valueAt(root, ...offSwitch[0])?.value === offSwitch[1]) {
    const message = `'${offSwitch[0].join(".")}' in ${path} turns hooks off; remove it`;
    plan.tasks.push({ message });
  }
  const text = addHooks(file.text, agent, inspectAgent(plan.repo, agent).missing);
  if (text === file.text) return;
  // A file that holds some of our hooks is not the one to go back to.
  const hadSome = hookedEvents(file.text, agent).length > 0;
  if (!hadSome) plan.notes.push({ outlines: { [path]: bytes && outlineOf(file.original) } });
  await write(plan, path, bytes, file.encode(text), hooksOf(agent));
}

export async function planAgentHooksRemoval(
  plan: Plan,
  path: string,
  agent: AgentName,
): Promise<void> {
  const bytes = read(plan.repo, path);
  const file = toSettingsText(bytes);
  if (!bytes || !file.text.includes("checkpoint hook")) return;
  // Without a receipt the hooks still go, but an emptied file stays.
  const outline = readReceipt(plan.repo, "worktree").outlines[path];
  const text = removeHooks(file.text, agent, outline?.trim() || "{}");
  if (hookedEvents(text, agent).length > 0) {
    const message = `a command of your own in ${path} still runs 'git checkpoint hook'`;
    plan.tasks.push({ message });
  }
  if (text === file.text) return;
  // A file that was absent or blank is so again, unless the user has added to it.
  const wasEmpty = outline === null || outline?.trim() === "";
  const restored = wasEmpty && text.trim() === "{}" ? outline : text;
  await write(plan, path, bytes, restored === null ? null : file.encode(restored), hooksOf(agent));
}

export async function planSkill(plan: Plan, path: string): Promise<void> {
  const bytes = read(plan.repo, path);
  const existing = bytes && decodeText(bytes).replaceAll("\r\n", "\n");
  if (existing === skillFile()) return;
  if (existing === null || isUneditedSkill(existing)) {
    return write(plan, path, bytes, Buffer.from(skillFile()), "the skill");
  }
  plan.tasks.push({ message: `${path} was edited and is kept; delete it to get the current one` });
}

export async function planSkillRemoval(plan: Plan, path: string): Promise<void> {
  const bytes = read(plan.repo, path);
  if (!bytes) return;
  if (isUneditedSkill(decodeText(bytes))) return write(plan, path, bytes, null, "the skill");
  plan.tasks.push({ message: `${path} was edited and is kept; delete it if you do not want it` });
}

async function write(
  plan: Plan,
  path: string,
  before: Buffer | null,
  after: Buffer | null,
  what: string,
): Promise<void> {
  const target = await targetOf(plan.repo, path);
  plan.write(join(plan.repo.root, path), before, after, what, { target });
}

/** Follows the user's own links. One that came with a clone must not lead a write outside. */
async function targetOf(repo: Repository, path: string): Promise<string> {
  const { root, layout } = repo;
  const target = followLinks(join(root, path));
  let existing = dirname(target);
  while (!existsSync(existing)) existing = dirname(existing);
  const real = realpathSync.native(existing);
  const staysInside = !layout.workTree || isInWorkTree(repo, real);
  if (staysInside || !(await hasTrackedLink(repo, path.split("/")[0] ?? path))) return target;
  throw new UserError(`'${path}' is behind a committed link that leads out of the work tree`, {
    hint: "replace the link, or edit its target by hand",
  });
}
