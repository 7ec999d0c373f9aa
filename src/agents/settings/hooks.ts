import { AGENT_EVENTS } from "../events.js";
import { agentNamed, type AgentName } from "../list.js";
import { hookArguments, PROJECT, type HookSettings, type Target } from "../set-up.js";
import { addMember, blankInside, ensureValue, parseSettings } from "./jsonc.js";
import { removeMember, restoreEmpty, valueAt, type JsonPath, type Node } from "./jsonc.js";

const CALL = `git[ -]checkpoint hook (${AGENT_EVENTS.join("|")})`;
const CALLS_US = new RegExp(`${CALL}\\b`);
// Anything more is a command that the user wrote.
const ONLY_CALLS_US = new RegExp(`^${CALL}( --agent \\w+)?( --global)?( (\\|\\||;) exit 0)?$`);
// Git itself fails, before it starts us, when its config is corrupt, and an agent takes a status
// for an error or a refusal. This suits sh and PowerShell, and cmd passes it on as idle words.
const GUARD = " ; exit 0";
const UNGUARDED = new RegExp(`("command":\\s*"${CALL} --agent \\w+)"`, "g");

const hooksOf = (agent: AgentName, target = PROJECT): HookSettings | undefined =>
  agentNamed(agent).setUp(target).hooks;

/** The agent's own names for the events that we hook in its settings. */
export function eventsOf(agent: AgentName): string[] {
  return hooksOf(agent)?.events.map(([event]) => event) ?? [];
}

/** An event's handlers whose command matches, whether they are in groups or not. */
function handlers(event: Node | undefined, pattern: RegExp, { global }: Target): Node[] {
  return (event?.type === "array" ? (event.children ?? []) : [])
    .flatMap((item) => valueAt(item, "hooks")?.children ?? item)
    .filter((handler) => {
      const command = String((valueAt(handler, "command") ?? valueAt(handler, "bash"))?.value);
      // In the home folder, one file holds both a project's hooks and the user's.
      return pattern.test(command) && command.includes(" --global") === global;
    });
}

/** The agent's events that call us in a settings file. */
export function hookedEvents(text: string, agent: AgentName, target = PROJECT): string[] {
  const hooks = valueAt(parseSettings(text), "hooks");
  return eventsOf(agent).filter(
    (event) => handlers(valueAt(hooks, event), CALLS_US, target).length > 0,
  );
}

export function addHooks(
  original: string,
  agent: AgentName,
  events: readonly string[],
  target = PROJECT,
): string {
  const settings = hooksOf(agent, target);
  if (!settings) return original;
  let text = target.global ? original : original.replace(UNGUARDED, `$1${GUARD}"`);
  for (const [event, ours, timeout] of settings.events) {
    if (!events.includes(event)) continue;
    if (settings.version) text = ensureValue(text, ["version"], settings.version);
    text = ensureValue(text, ["hooks", event], []);
    const list = valueAt(parseSettings(text), "hooks", event) as Node;
    const command = `git ${hookArguments(ours, agent, target).join(" ")}${GUARD}`;
    text = addMember(text, list, settings.handler(command, timeout, event));
  }
  return text;
}

/** Takes out our handlers, and what they leave empty unless the original, or its outline, had it. */
export function removeHooks(
  installed: string,
  agent: AgentName,
  before: string,
  target = PROJECT,
): string {
  const original = parseSettings(before);
  let text = installed;
  const find = (...path: JsonPath): Node | undefined => valueAt(parseSettings(text), ...path);
  const restoreIfEmpty = (...path: JsonPath): void => {
    const was = valueAt(original, ...path);
    text = restoreEmpty(text, path, was && (blankInside(before, was) ?? ""));
  };
  for (const event of eventsOf(agent)) {
    const ours = (): Node | undefined => handlers(find("hooks", event), ONLY_CALLS_US, target)[0];
    for (let handler = ours(); handler; handler = ours()) {
      const group = handler.parent?.parent?.parent;
      const isAlone = group?.parent?.type === "array" && handler.parent?.children?.length === 1;
      text = removeMember(text, isAlone ? group : handler);
      restoreIfEmpty("hooks", event);
    }
  }
  if (text === installed) return text;
  restoreIfEmpty("hooks");
  // The agent needs the version that we added for any hooks that the user has added since.
  const hasHooks = (hooks: Node | undefined): boolean => !!hooks?.children?.length;
  const isNeeded = hasHooks(find("hooks")) && !hasHooks(valueAt(original, "hooks"));
  const version = hooksOf(agent)?.version && !isNeeded ? find("version") : undefined;
  if (version && !valueAt(original, "version")) text = removeMember(text, version);
  restoreIfEmpty();
  return text;
}
