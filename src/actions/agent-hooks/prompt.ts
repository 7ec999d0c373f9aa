import * as v from "valibot";
import { agentNamed } from "../../agents/list.js";
import type { Payload } from "../../agents/payload.js";
import type { HookOutput } from "../../agents/protocol.js";
import { SessionFiles } from "../../agents/session-files.js";
import type { AgentSession } from "../../agents/sessions.js";
import { count, flag, text, texts } from "../../entry/fields/common.js";
import type { Repository } from "../../git/repository.js";
import { storePath } from "../../stores/paths.js";
import { sha256 } from "../../support/hash.js";
import { unique } from "../../support/lists.js";
import { withLock } from "../../support/lock.js";
import { DEFAULTS, minutesSince, promptIsForced, SAVE_CHECK } from "./settings.js";

const cadenceSchema = v.object({
  sessionId: text,
  /** When the counts began. */
  since: v.number(),
  turns: count,
  causes: texts,
  /** True from our asking until the stop that answers it. */
  asked: flag,
  lastStop: v.optional(v.object({ hash: text, at: v.number() })),
});

type Cadence = v.InferOutput<typeof cadenceSchema>;

const cadences = new SessionFiles("agentPrompts", cadenceSchema);

const SAME_STOP_MS = 5000;
const START_CAUSES = new Map([
  ["startup", "first-session"],
  ["clear", "session-clear"],
  ["compact", "post-compaction"],
]);

const restarted = (cadence: Pick<Cadence, "sessionId">): Cadence => ({
  ...cadence,
  since: Date.now(),
  turns: 0,
  causes: [],
  asked: false,
});

export async function promptAtStart(repo: Repository, payload: Payload): Promise<void> {
  cadences.expire(repo);
  const cause = START_CAUSES.get(payload.cause ?? "startup");
  if (cause) await queueCause(repo, payload, cause);
}

/** Makes the next stop ask. */
export async function queueCause(repo: Repository, payload: Payload, cause: string): Promise<void> {
  await change(repo, payload, (cadence) => ({
    ...cadence,
    causes: unique([...cadence.causes, cause]),
    since: Date.now(),
  }));
}

/** Sends the agent back to record what only it knows, when the cadence says that it is time. */
export async function promptIfDue(
  repo: Repository,
  payload: Payload,
  { recordedAt = 0 }: AgentSession,
): Promise<HookOutput> {
  const { permissionMode, continued } = payload;
  // An unattended run's last message is its result, which a further turn would replace.
  if (permissionMode === "bypassPermissions" && !promptIsForced(repo)) return {};
  const hash = sha256(JSON.stringify([payload.turnId, payload.text, continued]));
  let causes: string[] = [];
  await change(repo, payload, (before) => {
    const { lastStop } = before;
    if (lastStop?.hash === hash && Math.abs(Date.now() - lastStop.at) < SAME_STOP_MS) return before;
    const seen = { ...before, lastStop: { hash, at: Date.now() } };
    // The stop after our question never asks, whether or not the agent flags it, so nothing loops.
    if (before.asked || recordedAt > before.since) return restarted(seen);
    if (continued) return seen;
    const counted = { ...seen, turns: seen.turns + 1 };
    if (permissionMode !== "plan") causes = causesFor(repo, counted);
    return causes.length > 0 ? { ...restarted(counted), asked: true } : counted;
  });
  if (causes.length === 0) return {};
  return agentNamed(payload.agent).replies.goOn(saveCheck(causes));
}

function causesFor({ config }: Repository, { causes, turns, since }: Cadence): string[] {
  const maxTurns = config.number("checkpoint.agentPromptTurns", DEFAULTS.promptTurns);
  const minutes = config.number("checkpoint.agentPromptMinutes", DEFAULTS.promptMinutes);
  return [
    ...causes,
    ...(maxTurns > 0 && turns >= maxTurns ? ["turn-count"] : []),
    ...(minutes > 0 && minutesSince(since) >= minutes ? ["elapsed-time"] : []),
  ];
}

const saveCheck = (causes: string[]): string =>
  `${SAVE_CHECK} ${causes.join(", ")}] Your answer stands; do not redo or repeat it. \
Save only if this session holds a decision, direction, lesson or next step that git and the files \
would not show, and the work is at a milestone or a pause, or context may soon be lost. If so, save \
once and privately, with the checkpoint server's save tool or git checkpoint --private -m "title" and \
--decision, --lesson, --question and --next as needed. This check is not itself a reason to save and permits no other work. Then stop, without \
mentioning it.`;

/** The state is written before anything is asked, so a state that cannot be kept never asks. */
function change(
  repo: Repository,
  { sessionId }: Payload,
  next: (cadence: Cadence) => Cadence,
): Promise<void> {
  const work = (): void =>
    cadences.write(repo, next(cadences.read(repo, sessionId) ?? restarted({ sessionId })));
  return withLock(storePath(repo, "agentPromptsLock"), work, { waitMs: 500 });
}
