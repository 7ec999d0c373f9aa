import { projectSetUp } from "./project.js";
import { AGENT_EVENTS } from "../events.js";
import { type AgentName } from "../list.js";
import { addMember, BadSettings, parseSettings, removeMember, valueAt } from "./jsonc.js";
import type { JsonPath, Node } from "./jsonc.js";
import { blankInside } from "./outline.js";

const CALL = `git[ -]checkpoint hook (${AGENT_EVENTS.join("|")})`;
const CALLS_US = new RegExp(`${CALL}\\b`);
// Anything more is a command that the user wrote.
const ONLY_CALLS_US = new RegExp(`^${CALL}( --agent \\w+)?( (\\|\\||;) exit 0)?$`);
// Git itself fails, before it starts us, when its config is corrupt, and an agent takes a status
// for an error or a refusal. This suits sh and PowerShell, and cmd passes it on as idle words.
const GUARD = " ; exit 0";
const UNGUARDED = new RegExp(`("command":\\s*"${CALL} --agent \\w+)"`, "g");

/** The agent's own names for the events that we hook. */
export function eventsOf(agent: AgentName): string[] {
  return projectSetUp(agent).hooks.events.map(([event]) => event);
}

/** An event's handlers whose command matches, whether they are in groups or not. */
function handlers(event: Node | undefined, pattern: RegExp): Node[] {
  return (event?.type === "array" ? (event.children ?? []) : [])
    .flatMap((item) => valueAt(item, "hooks")?.children ?? item)
    .filter((handler) => pattern.test(String(valueAt(handler, "command")?.value)));
}

/** The agent's events that call us in a settings file. */
export function hookedEvents(text: string, agent: AgentName): string[] {
  const hooks = valueAt(parseSettings(text), "hooks");
  return eventsOf(agent).filter((event) => handlers(valueAt(hooks, event), CALLS_US).length > 0);
}

export function addHooks(original: string, agent: AgentName, events: readonly string[]): string {
  let text = original.replace(UNGUARDED, `$1${GUARD}"`);
  const ensure = (path: JsonPath, empty: object | number): Node => {
    const root = parseSettings(text);
    const found = valueAt(root, ...path);
    if (!found) {
      text = addMember(text, valueAt(root, ...path.slice(0, -1)) as Node, empty, path.at(-1));
      return ensure(path, empty);
    }
    const type = Array.isArray(empty) ? "array" : typeof empty;
    if (found.type === type) return found;
    throw new BadSettings(`has a '${path.join(".")}' that is not a JSON ${type}`);
  };
  const settings = projectSetUp(agent).hooks;
  for (const [event, ours, timeout] of settings.events) {
    if (!events.includes(event)) continue;
    if (settings.version) ensure(["version"], settings.version);
    ensure(["hooks"], {});
    const list = ensure(["hooks", event], []);
    const command = `git checkpoint hook ${ours} --agent ${agent}${GUARD}`;
    text = addMember(text, list, settings.handler(command, timeout, event));
  }
  return text;
}

/** Takes out our handlers, and what they leave empty unless the original, or its outline, had it. */
export function removeHooks(installed: string, agent: AgentName, before: string): string {
  const original = parseSettings(before);
  let text = installed;
  const find = (...path: JsonPath): Node | undefined => valueAt(parseSettings(text), ...path);
  const restoreIfEmpty = (...path: JsonPath): void => {
    const [node, was] = [find(...path), valueAt(original, ...path)];
    if (!node || blankInside(text, node) === undefined) return;
    const [open, close] = [node.offset + 1, node.offset + node.length - 1];
    text = was
      ? text.slice(0, open) + (blankInside(before, was) ?? "") + text.slice(close)
      : removeMember(text, node);
  };
  for (const event of eventsOf(agent)) {
    const ours = (): Node | undefined => handlers(find("hooks", event), ONLY_CALLS_US)[0];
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
  const version = projectSetUp(agent).hooks.version && !isNeeded ? find("version") : undefined;
  if (version && !valueAt(original, "version")) text = removeMember(text, version);
  restoreIfEmpty();
  return text;
}
