import type { Command, Commands } from "./command.js";

/** In the order that help lists them. Each is loaded only when it runs. */
const COMMANDS: Record<string, () => Promise<{ default: Command }>> = {
  save: () => import("./commands/save.js"),
  log: () => import("./commands/log.js"),
  show: () => import("./commands/show.js"),
  search: () => import("./commands/search.js"),
  decisions: () => import("./commands/decisions.js"),
  render: () => import("./commands/render.js"),
  amend: () => import("./commands/amend.js"),
  import: () => import("./commands/import.js"),
  export: () => import("./commands/export.js"),
  resume: () => import("./commands/resume.js"),
  diff: () => import("./commands/diff.js"),
  restore: () => import("./commands/restore.js"),
  why: () => import("./commands/why.js"),
  savepoint: () => import("./commands/savepoint.js"),
  conversation: () => import("./commands/conversation.js"),
  push: () => import("./commands/push.js"),
  pull: () => import("./commands/pull.js"),
  forget: () => import("./commands/forget.js"),
  init: () => import("./commands/init.js"),
  uninstall: () => import("./commands/uninstall.js"),
  doctor: () => import("./commands/doctor.js"),
  watch: () => import("./commands/watch.js"),
  hook: () => import("./commands/hook.js"),
  mcp: () => import("./commands/mcp.js"),
  completion: () => import("./commands/completion.js"),
};

export const COMMAND_NAMES = Object.keys(COMMANDS);

export async function loadCommand(name: string): Promise<Command | undefined> {
  return Object.hasOwn(COMMANDS, name) ? (await COMMANDS[name]?.())?.default : undefined;
}

export async function loadAllCommands(): Promise<Commands> {
  return Promise.all(
    Object.entries(COMMANDS).map(async ([name, load]) => [name, (await load()).default] as const),
  );
}
