import { agentNamed, type AgentName } from "../../agents/list.js";
import type { Setting, Values } from "../../agents/set-up.js";
import { toSettingsText } from "../../agents/settings/file.js";
import { addHooks, eventsOf, hookedEvents, removeHooks } from "../../agents/settings/hooks.js";
import { BadSettings } from "../../agents/settings/jsonc.js";
import { outlineOf } from "../../agents/settings/outline.js";
import { holds, isUnedited, namesOf, only, type Addition } from "../../agents/settings/values.js";
import { planEdit, readAt, type Site } from "./agent-site.js";
import { inspectAgent, syntaxOf } from "./inspect-agents.js";
import type { Plan } from "./plan.js";
import { readReceipt, type Receipt } from "./receipt.js";

/** One of the user's settings files, and what an agent needs in it. */
export interface SettingsFile<Part> {
  path: string;
  agent: AgentName;
  hasHooks: boolean;
  parts: readonly Part[];
}

function describe({ agent }: SettingsFile<unknown>, hooks: boolean, settings: boolean): string {
  const kinds = [...(hooks ? ["hooks"] : []), ...(settings ? ["settings"] : [])];
  return `${kinds.join(" and ")} for ${agentNamed(agent).title}`;
}

/** Inserts the hooks and the settings that a file lacks, in one write. */
export async function planSettings(
  plan: Plan,
  site: Site,
  wanted: SettingsFile<Setting>,
): Promise<void> {
  const { path, agent, hasHooks, parts } = wanted;
  const syntax = syntaxOf(path);
  const before = readAt(site, path);
  const file = toSettingsText(before, syntax.empty);
  // Any fault after this one is of a single setting, and leaves the others their turn.
  syntax.read(file.text, []);
  const events = hasHooks ? (inspectAgent(site, agent)?.missing ?? eventsOf(agent)) : [];
  const hooked = hasHooks ? addHooks(file.text, agent, events, site.target) : file.text;
  let text = hooked;
  const [added, details]: [Addition[], string[]] = [[], []];
  for (const setting of parts) {
    const values = valuesOf(setting);
    try {
      const [edited, addition] = syntax.add(text, values);
      text = edited;
      added.push(addition);
      details.push(...namesOf(values).map((name) => `${setting.what} ${name}`));
    } catch (error) {
      if (!(error instanceof BadSettings)) throw error;
      const lacking = syntax.spell(values);
      plan.tasks.push({ message: `${path} ${error.message}; add this by hand: ${lacking}` });
    }
  }
  if (text === file.text) return;
  // A file that holds some of our text is not the one to go back to.
  const hadSome =
    readReceipt(site.repo, site.scope).added?.some((addition) => addition.path === path) ||
    (hasHooks && hookedEvents(file.text, agent, site.target).length > 0);
  if (!hadSome) {
    const outline = before && syntax.empty && outlineOf(file.original);
    plan.notes.push({ outlines: { [path]: outline } });
  }
  plan.notes.push({ added: added.map((addition) => ({ path, ...addition })) as Receipt["added"] });
  const what = describe(wanted, hooked !== file.text, text !== hooked);
  await planEdit(plan, site, { path, before, after: file.encode(text), what, details });
}

function valuesOf(setting: Setting): Values {
  const { at } = setting;
  return "items" in setting ? { at, items: setting.items } : { at, members: setting.members };
}

/** Takes out some additions, newest first, and then the hooks. */
export async function planSettingsUndo(
  plan: Plan,
  site: Site,
  installed: SettingsFile<Addition>,
): Promise<void> {
  const { path, agent, parts } = installed;
  const syntax = syntaxOf(path);
  const before = readAt(site, path);
  if (!before) return;
  const file = toSettingsText(before, syntax.empty);
  let text = file.text;
  for (const addition of parts.toReversed()) {
    const container = syntax.read(text, addition.at);
    const ours = only(addition, (name) => isUnedited(container, addition, name));
    const edited = namesOf(addition).filter(
      (name) => holds(container, name) && !namesOf(ours).includes(name),
    );
    for (const name of edited) {
      const message = `'${[...addition.at, name].join(".")}' in ${path} was edited and is kept`;
      plan.tasks.push({ message });
    }
    text = syntax.remove(text, ours);
  }
  const unset = text;
  // Without a receipt the hooks still go, but an emptied file stays.
  const outline = readReceipt(site.repo, site.scope).outlines[path];
  if (installed.hasHooks && text.includes("checkpoint hook")) {
    text = removeHooks(text, agent, outline?.trim() || "{}", site.target);
    if (hookedEvents(text, agent, site.target).length > 0) {
      const message = `a command of your own in ${path} still runs 'git checkpoint hook'`;
      plan.tasks.push({ message });
    }
  }
  if (text === file.text) return;
  // A file that was absent or blank is so again, unless the user has added to it.
  const wasEmpty = outline === null || (syntax.empty !== "" && outline?.trim() === "");
  const restored = wasEmpty && text.trim() === syntax.empty.trim() ? outline : text;
  const after = typeof restored === "string" ? file.encode(restored) : null;
  const what = describe(installed, text !== unset, unset !== file.text);
  await planEdit(plan, site, { path, before, after, what });
}
