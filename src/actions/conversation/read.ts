import type { Repository } from "../../git/repository.js";
import { openLog } from "../../log/log.js";
import * as state from "../../threads/conversations/state.js";

/** A thread as its checkpoints add up, or undefined when there is none of that name. */
export async function readConversation(
  repo: Repository,
  id: string,
): Promise<state.Conversation | undefined> {
  return state.readConversation(await openLog(repo), id);
}

/** Every thread, by status and then newest first. */
export async function listConversations(repo: Repository): Promise<state.Conversation[]> {
  return state.listConversations(await openLog(repo));
}
