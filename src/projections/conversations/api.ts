export type { Finding as ConversationFinding } from "../../conversations/validate/tree.js";
export { publishConversations, recoverConversations, snapshotConversations } from "./publisher.js";
export type { PublisherAnswer, PublisherOptions } from "./publisher.js";
export { validateConversations, type ValidateConversationsOptions } from "./validate.js";
