import { join } from "node:path";
import { pathToFileURL } from "node:url";
import ts from "typescript";
import { expect, test } from "vitest";
import { PROJECT } from "../support/environment.mjs";

const names = (text: string): string[] => text.trim().split(/\s+/);

// What the first release exported. Names may be added to the library, but none of these may go.
const VALUES = names(`
  AGENTS ConversationConflict DEFAULT_BUDGET NegativeAnswer PROJECTIONS UsageError UserError
  amend checkWork createRedactor currentAgent diffSaved doctor dropSavepoint exportLog
  findTranscript forgetCheckpoint importPaths initRepository inspectAgents installAgent
  listCheckpoints listConversations listSavepoints openRepository parseSavepoints
  publishConversations pullCheckpoints purgeCheckpoints pushCheckpoints readConversation
  readTranscript recoverConversations render renderSavepoint restore resume save savepointsIn
  search searchSavepoints showCheckpoint snapshotConversations uninstallAgents
  uninstallRepository validateConversations watchWork why
`);

const TYPES = names(`
  AgentName AgentSetup AgentSetupOptions AmendOptions Arrival Change Comparison Conversation
  ConversationFinding ConversationItem ConversationStatus ConversationUpdate CurrentAgent
  DoctorFinding DoctorOptions DoctorReport Drift DropOptions DroppedSavepoint Entry EntryInput
  ExportOptions ExportResult FileDrift FileState Filters FoundSavepoint GitState ImportOptions
  ImportResult ImportedSource InitOptions InstalledAgent ListedKind OpenOptions ParsedSavepoint
  Person ProjectionName PublisherAnswer PublisherOptions PullResult PurgeOptions PurgePlan
  PurgeResult PurgeTarget PushOptions PushResult Redactor RenderOptions RenderResult Reporter
  Repository RescueSelection Restoration RestoreOptions RestoredFile ResumeOptions Resumption
  SaveOptions SavedChange SavedDiff Savepoint SavepointDraft SavepointHit SavepointQuery
  SavepointSource SearchHit SetupChange SetupReport SetupTask Shown Transcript TranscriptAgent
  TranscriptOptions UninstallOptions ValidateConversationsOptions WantedTranscript WatchEvent
  WatchOptions WhyAnswer WhyOptions WhyTie
`);

test("the built library has every released value", async () => {
  const library = await import(pathToFileURL(join(PROJECT, "dist/library/index.js")).href);
  expect(VALUES).toHaveLength(48);
  expect(VALUES.filter((name) => library[name] === undefined)).toEqual([]);
});

test("the library has every released type", () => {
  const index = join(PROJECT, "src/index.ts");
  // The index names each export itself, so no other file has to be read.
  const program = ts.createProgram([index], { noResolve: true, noLib: true, types: [] });
  const checker = program.getTypeChecker();
  const exported = checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(index)))
    .map(({ name }) => name);
  expect(TYPES.filter((name) => !exported.includes(name))).toEqual([]);
});
