// The library. Every name here is released, and test/package/library.test.ts pins it.

// Repositories, entries and errors
export { openRepository } from "./git/repository.js";
export type { OpenOptions, Person, Repository } from "./git/repository.js";
export type { Change, Comparison, GitState } from "./entry/fields/git.js";
export type { Entry, EntryInput, ListedKind } from "./entry/schema.js";
export { NegativeAnswer, UsageError, UserError } from "./support/errors.js";
export type { Reporter } from "./support/reporter.js";

// Saving
export { amend, type AmendOptions } from "./actions/save/amend.js";
export { save, type SaveOptions } from "./actions/save/save.js";
export { checkWork, watchWork, type WatchEvent, type WatchOptions } from "./actions/hooks/watch.js";

// Reading
export type { Filters } from "./log/filters.js";
export { listCheckpoints, type ListFilters } from "./threads/checkpoints.js";
export type { ListedItem, Marks, RetiredBy } from "./threads/marks.js";
export { showCheckpoint, type Shown } from "./threads/show.js";
export { search, type SearchHit } from "./actions/search/search.js";
export { why, type WhyAnswer, type WhyOptions, type WhyTie } from "./actions/why/why.js";
export type { StatusRow, WorkState } from "./actions/status/row.js";
export { status, type StatusOptions, type TeamStatus } from "./actions/status/status.js";

// Resuming, and bringing back uncommitted files
export type { AgentWork } from "./actions/resume/agent-work.js";
export { listDecisions, type DecisionOptions } from "./actions/resume/decisions.js";
export type { Drift } from "./actions/resume/drift/drift.js";
export type { FileDrift, FileState } from "./actions/resume/drift/verdict.js";
export { diffSaved, type SavedChange, type SavedDiff } from "./actions/restore/diff.js";
export { restore } from "./actions/restore/restore.js";
export type { Restoration, RestoredFile, RestoreOptions } from "./actions/restore/restore.js";
export type { Selection as RescueSelection } from "./actions/restore/select.js";
export { keepBeforeRequest } from "./actions/rewind/request.js";
export type { AgentRequest } from "./actions/rewind/request-entry.js";
export { rewind, type Rewinding, type RewindOptions } from "./actions/rewind/rewind.js";
export { compactStore as compactRescued } from "./worktree/rescue/compact.js";
export { rescueUsage, type RescueUsage } from "./worktree/rescue/usage.js";
export {
  DEFAULT_BUDGET,
  resume,
  type ResumeOptions,
  type Resumption,
} from "./actions/resume/resume.js";

// Rendering, importing and exporting
export { PROJECTIONS, type ProjectionName } from "./formats/list.js";
export type { RenderOptions, RenderResult } from "./formats/list.js";
export { mergeMemoryFiles, type MemoryMerge } from "./actions/render/merge-memory.js";
export { render } from "./actions/render/render.js";
export { exportLog, type ExportOptions, type ExportResult } from "./actions/import/export.js";
export { importPaths, type ImportedSource, type ImportResult } from "./actions/import/import.js";
export type { ImportOptions } from "./actions/import/plan.js";

// Conversations
export type { Finding as ConversationFinding } from "./formats/conversations/validate/tree.js";
export {
  publishConversations,
  recoverConversations,
  snapshotConversations,
} from "./actions/conversation/publisher.js";
export type { PublisherAnswer, PublisherOptions } from "./actions/conversation/publisher.js";
export {
  validateConversations,
  type ValidateConversationsOptions,
} from "./formats/conversations/validate.js";
export { listConversations, readConversation } from "./actions/conversation/read.js";
export type { ConversationStatus, ConversationUpdate } from "./entry/fields/conversation.js";
export { ConversationConflict } from "./threads/conversations/advance.js";
export type { Conversation, ConversationItem } from "./threads/conversations/state.js";

// Savepoints
export {
  dropSavepoint,
  type DropOptions,
  type DroppedSavepoint,
} from "./actions/save/savepoint.js";
export type { SavepointDraft } from "./formats/savepoints/compose.js";
export { parseSavepoints, type ParsedSavepoint } from "./formats/savepoints/parse.js";
export { listSavepoints, searchSavepoints } from "./formats/savepoints/query.js";
export type { SavepointHit, SavepointQuery } from "./formats/savepoints/query.js";
export { renderSavepoint, type Savepoint } from "./formats/savepoints/savepoint.js";
export type { SavepointSource } from "./formats/savepoints/sources.js";

// Sharing and forgetting
export { forgetCheckpoint } from "./actions/forget/forget.js";
export { pullCheckpoints, type Arrival, type PullResult } from "./actions/share/pull.js";
export type { FilesReport, TravellingFile, WithheldFile } from "./actions/share/files/choose.js";
export type { ArrivedFiles } from "./actions/share/files/receive.js";
export type { RemovedFiles } from "./actions/share/files/send.js";
export type { RefusedCommit } from "./actions/share/verify.js";
export { purgeCheckpoints } from "./actions/forget/purge.js";
export type { PurgeOptions, PurgePlan, PurgeResult, PurgeTarget } from "./actions/forget/purge.js";
export { pushCheckpoints, type PushOptions, type PushResult } from "./actions/share/push.js";

// Setting up and repairing
export { doctor, type DoctorOptions, type DoctorReport } from "./actions/doctor/doctor.js";
export type { Finding as DoctorFinding } from "./actions/doctor/finding.js";
export { initRepository, uninstallRepository } from "./actions/setup/install.js";
export type { InitOptions, SetupReport, UninstallOptions } from "./actions/setup/install.js";
export type { SetupChange, SetupTask } from "./actions/setup/plan.js";
export { AGENTS, type AgentName } from "./agents/list.js";

// Internals that the first release exported. They keep working, but they are steps of the
// functions above, and new code should call those.

/** @internal */
export { createRedactor, type Redactor } from "./redaction/redactor.js";
/** @internal */
export { savepointsIn, type FoundSavepoint } from "./formats/savepoints/sources.js";
/** @internal */
export { findTranscript, type WantedTranscript } from "./agents/transcripts/find.js";
/** @internal */
export { readTranscript, type TranscriptOptions } from "./agents/transcripts/read.js";
/** @internal */
export type { Transcript, TranscriptAgent } from "./agents/transcripts/transcript.js";
/** @internal */
export { currentAgent, type CurrentAgent } from "./agents/current.js";
/** @internal */
export { inspectAgents, installAgent, uninstallAgents } from "./actions/setup/agents.js";
/** @internal */
export type { AgentSetup, AgentSetupOptions, InstalledAgent } from "./actions/setup/agents.js";
