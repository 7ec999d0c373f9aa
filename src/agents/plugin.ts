import { AGENT_EVENTS } from "./events.js";
import { hookArguments, type Target } from "./set-up.js";

/**
 * The source that the plug-ins of agents without hooks share. Its `Session` turns their events into
 * the payloads that the other agents write. It runs in the agent's own Node or Bun.
 */
export function pluginRuntime(agent: string, target: Target): string {
  const commands = AGENT_EVENTS.map(
    (event) => `  ${event}: "${hookArguments(event, agent, target).join(" ")}",`,
  );
  return `// Written by \`git checkpoint init\`. It saves this agent's work and gives it the brief.
import { execFile } from "node:child_process";
import { homedir } from "node:os";

const COMMANDS = {
${commands.join("\n")}
};

/** Never fails, since the agent must go on whatever becomes of a hook. */
function runHook(event, payload) {
  return new Promise((resolve) => {
    const args = ["-C", payload.cwd, ...COMMANDS[event].split(" ")];
    // Windows looks for git in the current folder first, so that must not be the project's.
    const options = { cwd: homedir(), timeout: 10000, windowsHide: true };
    const child = execFile("git", args, options, (_error, output) => resolve(output));
    child.stdin.on("error", () => {}).end(JSON.stringify({ agent: "${agent}", ...payload }));
  })
    .then((output) => JSON.parse(output) ?? {})
    .catch(() => ({}));
}

/** One session. Its hooks run one at a time, in the order of its events. */
class Session {
  constructor(facts, source) {
    this.facts = facts;
    this.source = source;
    this.queue = Promise.resolve({});
  }

  send(event, more) {
    return (this.queue = this.queue.then(() => runHook(event, { ...this.facts, ...more })));
  }

  /** The brief is kept, and goes with every request to the model until the next compaction. */
  start(source) {
    this.brief = this.send("start", { source }).then((reply) => reply.additionalContext);
  }

  prompt(prompt) {
    if (!this.brief) this.start(this.source);
    return this.send("prompt", { prompt });
  }

  /** Gives the text to send the model back to work with, if there is one. */
  async turn(more) {
    const { reason } = await this.send("turn", { ...more, stop_hook_active: this.sentBack });
    this.sentBack = reason !== undefined;
    return reason;
  }

  end() {
    return this.brief ? this.send("end") : this.queue;
  }
}
`;
}
