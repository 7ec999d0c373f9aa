export type { SavepointDraft } from "./compose.js";
export { parseSavepoints, type ParsedSavepoint } from "./parse.js";
export { listSavepoints, searchSavepoints } from "./query.js";
export type { SavepointHit, SavepointQuery } from "./query.js";
export { renderSavepoint, type Savepoint } from "./savepoint.js";
export { savepointsIn, type FoundSavepoint, type SavepointSource } from "./sources.js";
