export type { AgentWork } from "./agent-work.js";
export { listDecisions, type DecisionOptions } from "./decisions.js";
export type { Drift } from "./drift/drift.js";
export type { FileDrift, FileState } from "./drift/files.js";
export { diffSaved, type SavedChange, type SavedDiff } from "./rescue/diff.js";
export { restore } from "./rescue/restore.js";
export type { Restoration, RestoredFile, RestoreOptions } from "./rescue/restore.js";
export type { Selection as RescueSelection } from "./rescue/select.js";
export { DEFAULT_BUDGET, resume, type ResumeOptions, type Resumption } from "./resume.js";
