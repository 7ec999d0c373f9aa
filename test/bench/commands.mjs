import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { padFile, RARE_WORD } from "./cases.mjs";
import { git } from "./machine.mjs";

let serial = Date.now();
const checkpoint = (...args) => ["git", "checkpoint", ...args];
const edit = (dir) => writeFileSync(join(dir, "src/file7.ts"), `edit ${serial++}\n`);
const words = () => [
  "-m",
  `Step ${serial++}`,
  "--finding",
  "42 tests pass",
  "--next",
  "Load-test it",
];
const saveOne = (dir) => git(dir, "checkpoint", ...words());
const commit = ["commit", "--quiet", "-am", "Edit"];

const agentHook = (event, name, fields) => ({
  name: `hook ${event}`,
  atMillion: 1.5,
  command: () => checkpoint("hook", event, "--agent", "claude"),
  input: ({ dir }) =>
    JSON.stringify({ session_id: "bench", cwd: dir, hook_event_name: name, ...fields() }),
});

function render(projection, file, heading) {
  const command = () => checkpoint("render", projection);
  return {
    name: `render ${projection}`,
    limits: [5, 2],
    setUp({ dir, name }) {
      saveOne(dir);
      git(dir, ...command().slice(1));
      if (name !== "small") padFile(join(dir, file), heading);
    },
    before: ({ dir }) => saveOne(dir),
    command,
  };
}

/**
 * The rows of the table. `limits` are × `node -e 0` at 10 entries, and × that time at 100,000.
 * `atMillion` is the second of those for 1,000,000. `before` is not timed, and the time of `less`
 * is taken off.
 */
export const COMMANDS = [
  {
    name: "log -n 20",
    limits: [2.5, 1.5],
    atMillion: 1.5,
    command: () => checkpoint("log", "-n", "20"),
  },
  {
    name: "show <oldest id>",
    limits: [2.5, 1.5],
    atMillion: 1.5,
    command: ({ oldest }) => checkpoint("show", oldest),
  },
  {
    name: "search <rare word>",
    limits: [2.5, 3],
    atMillion: 3,
    command: () => checkpoint("search", RARE_WORD),
  },
  {
    name: "why <path>",
    limits: [3.5, 1.5],
    setUp: ({ dir }) => (edit(dir), saveOne(dir), git(dir, ...commit)),
    command: () => checkpoint("why", "src/file7.ts"),
  },
  {
    name: "resume",
    limits: [3, 1.5],
    atMillion: 1.5,
    setUp: ({ dir }) => (edit(dir), saveOne(dir)),
    command: () => checkpoint("resume"),
  },
  {
    name: "save",
    limits: [3, 1.2],
    atMillion: 1.5,
    before: ({ dir }) => edit(dir),
    command: () => checkpoint(...words()),
  },
  {
    name: "post-commit hook",
    limits: [3, 1.2],
    atMillion: 1.5,
    before: ({ dir }) => edit(dir),
    command: () => ["git", ...commit],
    less: ["git", "-c", "core.hooksPath=none", ...commit],
  },
  {
    ...agentHook("turn", "Stop", () => ({
      last_assistant_message: `Turn ${serial++}: the parser now handles nested fences, and all 42 tests pass.`,
    })),
    limits: [2, 1.2],
  },
  {
    ...agentHook("prompt", "UserPromptSubmit", () => ({ prompt: "Go on" })),
    limits: [2, 1.2],
  },
  {
    ...agentHook("start", "SessionStart", () => ({ source: "startup" })),
    limits: [4, 1.5],
  },
  {
    ...agentHook("end", "SessionEnd", () => ({ reason: "other" })),
    limits: [4, 1.2],
    before: ({ dir }) => edit(dir),
  },
  render("snapshot", "snapshot.md", "# 📸 Snapshot — 2023-06-09 22:47 (Fri)"),
  render("memory", "MEMORY.md", "## State Snapshot (2023-06-09, earlier — by hand)"),
  {
    name: "push",
    limits: [8, 2],
    before: ({ dir }) => saveOne(dir),
    command: () => checkpoint("push"),
  },
  {
    name: "pull",
    limits: [8, 2],
    before: ({ mate }) => (saveOne(mate), git(mate, "checkpoint", "push")),
    command: () => checkpoint("pull"),
  },
];
