import type { Repository } from "../../git/repository.js";
import { openLog } from "../../log/log.js";
import * as fromLog from "../../threads/conversations/read.js";
import type { Conversation } from "../../threads/conversations/state.js";

/** The state of a conversation, or undefined when there is none of that name. */
export async function readConversation(
  repo: Repository,
  id: string,
): Promise<Conversation | undefined> {
  return fromLog.readConversation(await openLog(repo), id);
}

/** Every conversation, by status and then newest first. */
export async function listConversations(repo: Repository): Promise<Conversation[]> {
  return fromLog.listConversations(await openLog(repo));
}
