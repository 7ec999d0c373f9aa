export { documentItems } from "./read.js"; // SHIM
export { readStatus as glanceAtThread } from "./read.js"; // SHIM
export { readRecent as readThread } from "./read.js"; // SHIM
export { MAX_CONVERSATION_ENTRIES as MAX_THREAD_ENTRIES } from "./read.js"; // SHIM
export { recentConversationIds as recentThreadIds } from "./read.js"; // SHIM
export { itemsOfConversation as itemsOfThread } from "./read.js"; // SHIM
export { conversationIdsOf as threadIdsOf } from "./steps.js"; // SHIM
