import { parseInput, responseIn } from "../../entry/input.js";
import type { Entry, EntryInput } from "../../entry/schema.js";
import { renderedFiles } from "../../formats/list.js";
import type { Repository } from "../../git/repository.js";
import { recordEntry, type Condition, type RecordOptions } from "../../record/record.js";
import { applyConversations } from "../../threads/conversations/apply.js";
import { applyRetirements, namesAny, type Retirements } from "../../threads/retire.js";
import { observe } from "../../worktree/observe.js";
import { withAgentContext } from "./agent-context.js";
import { recordStranded } from "./stranded.js";

export interface SaveOptions
  extends Retirements, Pick<RecordOptions, "fresh" | "attachments" | "observation"> {
  /** The response's exact bytes. It wins over the input's `response`. */
  response?: Buffer;
  /** Next steps that are finished, each named by words that only it has. The others stay open. */
  done?: readonly string[];
  /** Refs to count commits ahead of and behind. */
  compare?: readonly string[];
  /** An agent's transcript to take the response and more from, or `auto` to find the newest. */
  transcript?: string;
}

/** Saves a checkpoint with the repository's state. Nothing of the user's changes. */
export async function save(
  repo: Repository,
  input: EntryInput = {},
  options: SaveOptions = {},
): Promise<Entry> {
  return (await saveIf(repo, input, options, () => true)) as Entry;
}

/** Like `save`, but returns null and saves nothing when `condition` says no. */
export async function saveIf(
  repo: Repository,
  input: EntryInput,
  options: SaveOptions,
  condition: Condition,
): Promise<Entry | null> {
  const given = parseInput(input, "the entry");
  const observation = options.observation ?? observe(repo, options.compare);
  const response = options.response ?? responseIn(given);
  const context = await withAgentContext(repo, given, response, options.transcript);
  await recordStranded(repo, context.stranded);
  // The input may be an entry that `show --json` printed. A save is always a new entry of its own.
  const { id, listedAt, sessionId, rescue, imported, ...content } = context.input;
  const { done = [] } = options;
  const saved = await recordEntry(repo, content, {
    observation,
    keepWork: { except: renderedFiles(repo) },
    response: context.response,
    attachments: options.attachments,
    fresh: options.fresh,
    pulled: !!content.conversations?.length || namesAny(options) || done.length > 0,
    revise: async (draft, log) =>
      done.length > 0 ? (await import("./steps.js")).withStepsDone(log, draft, done) : draft,
    condition,
    complete: async (entry, log) =>
      applyConversations(log, await applyRetirements(log, entry, options)),
  });
  if (saved) context.onSaved(saved);
  return saved;
}
