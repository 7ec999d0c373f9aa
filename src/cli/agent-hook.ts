import { openFor } from "../actions/agent-hooks/locate.js";
import { DEFAULTS } from "../actions/agent-hooks/settings.js";
import type { AgentEvent } from "../agents/events.js";
import { agentNamed } from "../agents/list.js";
import { parsePayload } from "../agents/payload.js";
import type { HookOutput } from "../agents/protocol.js";
import type { Repository } from "../git/repository.js";
import { errorText, UserError } from "../support/errors.js";
import type { Described } from "./command.js";
import type { Context } from "./context.js";
import { readHookInput } from "./hook-input.js";

export const AGENT_HOOK_SETTINGS: readonly Described[] = [
  [
    "checkpoint.agentInterval",
    `minutes between saves at the end of an agent's turns; ${DEFAULTS.interval} by default`,
  ],
  [
    "checkpoint.agentPrompt",
    "true asks an agent now and then to record its decisions; always does so in unattended runs too; false by default",
  ],
  [
    "checkpoint.agentPromptTurns",
    `turns between those requests; ${DEFAULTS.promptTurns} by default, 0 for no limit`,
  ],
  [
    "checkpoint.agentPromptMinutes",
    `minutes between those requests; ${DEFAULTS.promptMinutes} by default, 0 for no limit`,
  ],
];

// An agent may write its payload seconds after it has started us.
const INPUT_TIMEOUT_MS = 5000;
// Just inside the timeout that `init` sets, which an agent would report as an error.
const DEADLINE_MS = 9000;

/** Answers an agent's event with exactly one JSON object, whatever goes wrong. */
export async function runAgentHook(
  context: Context,
  event: AgentEvent,
  { agent, global = false }: { agent?: string; global?: boolean },
): Promise<void> {
  const { env, reporter, out } = context;
  let repo: Repository | undefined;
  const fail = async (error: unknown): Promise<HookOutput> => {
    reporter.warn(errorText(error), error instanceof UserError ? error.hint : undefined);
    if (repo) (await import("../stores/hook-failures.js")).recordHookFailure(repo, event, error);
    return {};
  };
  const answer = async (): Promise<HookOutput> => {
    const { handleEvent } = await import("../actions/agent-hooks/handle.js");
    const payload = parsePayload(await readHookInput(INPUT_TIMEOUT_MS), env, agent);
    if (payload.subagent) return {};
    repo = await openFor(payload, global, env, (cwd) => context.repo({ cwd, inHook: true }));
    const output = repo ? await handleEvent(repo, event, { ...payload, global }) : {};
    return event === "prompt"
      ? { ...agentNamed(payload.agent).replies.proceed, ...output }
      : output;
  };
  let stuck = false;
  let watchdog: NodeJS.Timeout | undefined;
  const deadline = new Promise<never>((_, reject) => {
    watchdog = setTimeout(() => {
      stuck = true;
      reject(new UserError(`gave up after ${DEADLINE_MS / 1000} seconds`));
    }, DEADLINE_MS);
  });
  out.json(await Promise.race([answer(), deadline]).catch(fail));
  clearTimeout(watchdog);
  if (!stuck) return;
  out.flush();
  // Whatever it is waiting for would keep the process alive.
  process.exit(0);
}
