import type { Command, Commands } from "./command.js";

type Loaders = Record<string, () => Promise<{ default: Command }>>;

/** As help lists them. Each is loaded only when it runs. */
export const COMMAND_GROUPS: Record<string, Loaders> = {
  "Every day": {
    save: () => import("./commands/save.js"),
    resume: () => import("./commands/resume.js"),
    status: () => import("./commands/status.js"),
    decisions: () => import("./commands/decisions.js"),
    log: () => import("./commands/log.js"),
    show: () => import("./commands/show.js"),
    search: () => import("./commands/search.js"),
    rewind: () => import("./commands/rewind.js"),
    why: () => import("./commands/why.js"),
  },
  "Get files back": {
    diff: () => import("./commands/diff.js"),
    restore: () => import("./commands/restore.js"),
  },
  "Share and publish": {
    push: () => import("./commands/push.js"),
    pull: () => import("./commands/pull.js"),
    render: () => import("./commands/render.js"),
    export: () => import("./commands/export.js"),
  },
  "Correct and add": {
    amend: () => import("./commands/amend.js"),
    forget: () => import("./commands/forget.js"),
    import: () => import("./commands/import.js"),
    savepoint: () => import("./commands/savepoint.js"),
    conversation: () => import("./commands/conversation.js"),
  },
  "Set up": {
    init: () => import("./commands/init.js"),
    doctor: () => import("./commands/doctor.js"),
    uninstall: () => import("./commands/uninstall.js"),
    completion: () => import("./commands/completion.js"),
    gc: () => import("./commands/gc.js"),
    watch: () => import("./commands/watch.js"),
  },
  "Run by hooks and agents": {
    hook: () => import("./commands/hook.js"),
    "merge-memory": () => import("./commands/merge-memory.js"),
    mcp: () => import("./commands/mcp.js"),
  },
};

const COMMANDS: Loaders = Object.fromEntries(Object.values(COMMAND_GROUPS).flatMap(Object.entries));

export const COMMAND_NAMES = Object.keys(COMMANDS);

export async function loadCommand(name: string): Promise<Command | undefined> {
  return Object.hasOwn(COMMANDS, name) ? (await COMMANDS[name]?.())?.default : undefined;
}

export async function loadAllCommands(): Promise<Commands> {
  return Promise.all(
    Object.entries(COMMANDS).map(async ([name, load]) => [name, (await load()).default] as const),
  );
}
