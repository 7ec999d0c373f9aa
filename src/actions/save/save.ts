import { basename } from "node:path";
import { withAgentContext } from "./agent-context.js";
import { applyConversations } from "../../threads/conversations/apply.js";
import { inferTitle } from "../../entry/describe.js";
import { describeResponse, parseInput, responseIn } from "../../entry/input.js";
import { completeEntry } from "../../entry/record.js";
import type { Entry, EntryInput } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { append, newHeader } from "../../log/append.js";
import type { Log } from "../../log/log.js";
import { captureWork } from "../../worktree/rescue/capture.js";
import { applyRetirements, namesAny, type Retirements } from "../../threads/retire.js";
import { defined } from "../../support/json.js";
import { workFingerprint } from "../../worktree/fingerprint.js";
import { observe, type Observation } from "../../worktree/observe.js";
import { joinSession } from "../../threads/session.js";

export interface SaveOptions extends Retirements {
  /** The response's exact bytes. It wins over the input's `response`. */
  response?: Buffer;
  /** Refs to count commits ahead of and behind. */
  compare?: readonly string[];
  /** Starts a new session. */
  fresh?: boolean;
  /** An agent's transcript to take the response and more from, or `auto` to find the newest. */
  transcript?: string;
  /** Other files to keep in the entry's commit, by name. */
  attachments?: Record<string, Buffer>;
  /** The git state, when the caller has just read it. */
  observation?: Observation;
}

/** Decides, on the very log that the entry would follow, whether to save it. */
export type SaveCondition = (entry: Entry, log: Log) => boolean | Promise<boolean>;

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
  condition: SaveCondition,
): Promise<Entry | null> {
  const given = parseInput(input, "the entry");
  const observing = options.observation ?? observe(repo, options.compare);
  const [observation, context] = await Promise.all([
    observing,
    withAgentContext(repo, given, options.response ?? responseIn(given), options.transcript),
  ]);
  const { response } = context;
  const draft = draftEntry(repo, context.input, observation, response);
  const isThreaded = !!draft.conversations?.length || namesAny(options);
  let capturing: ReturnType<typeof captureWork> | undefined;
  const [saved] = await append(
    repo,
    async (log) => {
      let entry = await joinSession(log, draft, options.fresh ?? false);
      if (!(await condition(entry, log))) return [];
      entry = await applyRetirements(log, entry, options);
      entry = await applyConversations(log, entry);
      const rescue = await (capturing ??= captureWork(repo, entry, observation));
      return [
        { record: defined({ ...entry, rescue }), response, attachments: options.attachments },
      ];
    },
    { pulled: isThreaded },
  );
  if (saved) context.onSaved(saved);
  return saved ?? null;
}

function draftEntry(
  repo: Repository,
  input: EntryInput,
  observation: Observation,
  response: Buffer | undefined,
): Entry {
  // The input may be an entry that `show --json` printed. A save is always a new entry of its own.
  const { id, listedAt, sessionId, rescue, imported, author, ...given } = input;
  const header = newHeader(repo);
  const entry = completeEntry(
    defined({
      ...header,
      git: observation.git,
      ...given,
      author: { ...header.author, ...author },
      fingerprint: given.fingerprint ?? workFingerprint(repo, observation),
      responseInfo: response && describeResponse(response),
    }),
  );
  if (entry.title.trim() !== "") return entry;
  return { ...entry, title: inferTitle(entry.git, basename(repo.root)), titleInferred: true };
}
