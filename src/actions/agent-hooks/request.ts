import { agentNamed } from "../../agents/list.js";
import type { Payload } from "../../agents/payload.js";
import type { HookOutput } from "../../agents/protocol.js";
import type { Repository } from "../../git/repository.js";
import { recordHookFailure } from "../../stores/hook-failures.js";
import { errorText } from "../../support/errors.js";
import { keepBeforeRequest } from "../rewind/request.js";
import { noticeCompaction, takeOwedBrief } from "./brief-state.js";
import { SAVE_CHECK } from "./settings.js";

/** Keeps the files for `rewind`. The user is waiting, and the model hears only of an owed brief. */
export async function onRequest(repo: Repository, payload: Payload): Promise<HookOutput> {
  const { agent, sessionId, request: prompt, midTurn } = payload;
  // Some agents hand our own save check to the model as if the user had typed it.
  if (!midTurn && !prompt?.slice(0, 200).includes(SAVE_CHECK)) {
    await keepBeforeRequest(repo, { agent, sessionId, prompt }).catch((error: unknown) => {
      repo.reporter.warn(errorText(error));
      recordHookFailure(repo, "prompt", error);
    });
  }
  const { replies } = agentNamed(agent);
  if (!replies.briefAtPrompt) return {};
  await noticeCompaction(repo, payload);
  const owed = await takeOwedBrief(repo, payload);
  if (!owed) return {};
  const brief = await (await import("./start.js")).briefFor(repo, payload, owed === "compaction");
  return brief === undefined ? {} : replies.briefAtPrompt(brief);
}
