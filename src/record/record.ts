import type { Entry, EntryInput, LogRecord } from "../entry/schema.js";
import type { Repository } from "../git/repository.js";
import { append, newHeader } from "../log/append.js";
import type { Log } from "../log/log.js";
import { defined } from "../support/json.js";
import { memoised } from "../support/memoised.js";
import { joinSession } from "../threads/session.js";
import { workFingerprint } from "../worktree/fingerprint.js";
import { withCheckpointFilesFolded } from "../worktree/fold.js";
import { observe, type Observation } from "../worktree/observe.js";
import type { RenderedFiles } from "../worktree/rendered.js";
import { captureWork } from "../worktree/rescue/capture.js";
import { draftEntry } from "./draft.js";

/** Decides whether to make an entry. */
export type Condition = (entry: Entry, log: Log) => boolean | Promise<boolean>;

/** The callbacks see the log that the entry will follow, and run again if another writer wins. */
export interface RecordOptions {
  /** The git state, when the caller has just read it or is reading it. */
  observation?: Observation | Promise<Observation>;
  /** Fingerprints the uncommitted work and keeps a copy of it, leaving out our rendered files. */
  keepWork?: { except: RenderedFiles };
  response?: Buffer;
  /** Other files to keep in the entry's commit, by name. */
  attachments?: Record<string, Buffer>;
  /** Starts a new session. */
  fresh?: boolean;
  /** Whether the callbacks need teammates' entries to be current. It may cost a git process. */
  pulled?: boolean;
  /** Changes the entry before it joins a session, which depends on whether it is private. */
  revise?: (draft: Entry, log: Log) => Promise<Entry>;
  condition?: Condition;
  /** Adds the fields that depend on earlier entries. */
  complete?: (entry: Entry, log: Log) => Promise<Entry>;
  /** Other records for the same append. They go before the entry, and all land or none does. */
  together?: (log: Log) => Promise<LogRecord[]>;
}

/**
 * Makes a new entry and appends it to the log, which validates it. Whatever `content` leaves out
 * is filled in: the id, time, author, git state, title and session. Returns null when `condition`
 * says no.
 */
export async function recordEntry(
  repo: Repository,
  content: EntryInput,
  options: RecordOptions = {},
): Promise<Entry | null> {
  const { keepWork, response, attachments, condition, complete, together, pulled } = options;
  const needsState = keepWork || content.git === undefined;
  const observing = options.observation ?? (needsState ? observe(repo) : undefined);
  // This waits for `git status`, which runs while the log is being opened.
  const prepare = memoised(async () => {
    const observation = await observing;
    const work = keepWork && observation && { observation, rendered: keepWork.except };
    const header = newHeader(repo);
    const fields = {
      ...header,
      git: observation?.git,
      ...defined(content),
      author: { ...header.author, ...content.author },
      fingerprint:
        content.fingerprint ?? (work && workFingerprint(repo, work.observation, work.rendered)),
    };
    return { work, draft: draftEntry(repo, fields, response) };
  });
  let capturing: ReturnType<typeof captureWork> | undefined;
  const added = await append<LogRecord>(
    repo,
    async (log) => {
      const { work, draft } = await prepare();
      const revised = (await options.revise?.(draft, log)) ?? draft;
      let entry = await joinSession(log, revised, options.fresh ?? false);
      if (condition && !(await condition(entry, log))) return [];
      if (complete) entry = await complete(entry, log);
      if (work) {
        // The files are copied once, however often the append is tried.
        capturing ??= captureWork(repo, entry, work.observation, work.rendered);
        entry = defined({ ...entry, rescue: await capturing });
        if (!content.git) entry = withCheckpointFilesFolded(entry, work.rendered);
      }
      const others = (await together?.(log)) ?? [];
      return [...others.map((record) => ({ record })), { record: entry, response, attachments }];
    },
    { pulled },
  );
  return (added.at(-1) as Entry | undefined) ?? null;
}
