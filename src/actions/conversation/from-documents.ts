export { contentFromDocuments } from "../../formats/conversations/entry-content.js"; // SHIM
export type { CheckpointFile } from "../../formats/conversations/entry-content.js"; // SHIM
