import type { Repository } from "../../git/repository.js";
import { openLog } from "../../log/log.js";
import { entriesOf } from "../../threads/conversations/read.js";
import {
  indexOrder,
  toConversation,
  type Conversation,
} from "../../threads/conversations/state.js";
import { graphsIn, toGraph } from "../../threads/conversations/steps.js";

/** A conversation's state, private and pulled entries included. Undefined when there is none. */
export async function readConversation(
  repo: Repository,
  id: string,
): Promise<Conversation | undefined> {
  return toConversation(toGraph(id, await entriesOf(await openLog(repo), [id])));
}

/** Every conversation, by status and then newest first. */
export async function listConversations(repo: Repository): Promise<Conversation[]> {
  const log = await openLog(repo);
  const graphs = graphsIn(await entriesOf(log, log.names("conversation")));
  return graphs.flatMap((graph) => toConversation(graph) ?? []).sort(indexOrder);
}
