import { realpathSync } from "node:fs";
import { withWriteLock } from "../../formats/conversations/lock.js";
import { conversationPath, INDEX_FILE, LOCK } from "../../formats/conversations/paths.js";
import { hasMarker, requireNoMarker, rollBack } from "../../formats/conversations/recovery.js";
import { Refusal } from "../../formats/conversations/refusal.js";
import { clearLeftovers } from "../../formats/conversations/staging.js";
import { openTree, type Tree } from "../../formats/conversations/tree.js";
import type { Repository } from "../../git/repository.js";
import { errorText, UserError } from "../../support/errors.js";
import { observe } from "../../worktree/observe.js";
import { baseOfFile, publishRequest } from "./publish.js";
import { checkIds, parseRequest } from "./request.js";

/** What a `publisher-v1` command prints. Failures are returned in this form, not thrown. */
export interface PublisherAnswer extends Outcome {
  protocol: "publisher-v1";
}

interface Outcome {
  status: string;
  warnings?: string[];
  error?: string;
  details?: readonly string[];
  [field: string]: unknown;
}

export interface PublisherOptions {
  /** The folder that holds the conversation root. By default, the one that `repo` was opened in. */
  project?: string;
  /** How long to wait for another writer's lock. 30 by default. */
  waitSeconds?: number;
}

const protocol = "publisher-v1";

const SUCCESSES = [
  "snapshot",
  "published",
  "published-with-cleanup-warning",
  "no-recovery-needed",
  "recovered-retry-required",
];

const WITH_LEFTOVERS: Record<string, string> = {
  published: "published-with-cleanup-warning",
  "recovered-retry-required": "recovered-with-cleanup-warning",
  "rolled-back": "rolled-back-with-cleanup-warning",
  snapshot: "cleanup-failed",
  "no-recovery-needed": "cleanup-failed",
};

export const succeeded = ({ status }: PublisherAnswer): boolean => SUCCESSES.includes(status);

export function failureAnswer(error: unknown): PublisherAnswer {
  const refusal = error instanceof Refusal ? error : undefined;
  const hint = error instanceof UserError && error.hint ? `; ${error.hint}` : "";
  return {
    protocol,
    status: refusal?.status ?? "failed",
    error: (refusal?.reason ?? errorText(error)) + hint,
    details: refusal?.details ?? [],
    ...(refusal?.status.startsWith("rolled-back") && { warnings: [...refusal.details] }),
  };
}

/** The bases that a request must name for the index and for some conversations. */
export function snapshotConversations(
  repo: Repository,
  ids: readonly string[],
  options: PublisherOptions = {},
): Promise<PublisherAnswer> {
  return underLock(repo, options, (tree) => {
    checkIds(ids);
    requireNoMarker(tree);
    const baseOf = (path: string): string => {
      tree.requireManaged(path);
      return baseOfFile(tree, path);
    };
    const asJson = (base: string): object =>
      base === "absent"
        ? { state: base }
        : { state: "sha256", value: base.slice("sha256:".length) };
    const index = baseOf(INDEX_FILE);
    const bases = ids.map((id) => [id, baseOf(conversationPath(id))] as const);
    return {
      status: "snapshot",
      project: tree.project,
      index: asJson(index),
      conversations: Object.fromEntries(bases.map(([id, base]) => [id, asJson(base)])),
      request_headers: [
        `index_base: ${index}`,
        ...bases.map(([id, base]) => `conversation: ${id} ${base}`),
      ],
      warnings: clearLeftovers(tree),
    };
  });
}

/** Publishes a request: one entry in the log, and its documents in the conversation root. */
export async function publishConversations(
  repo: Repository,
  bytes: Buffer,
  options: PublisherOptions = {},
): Promise<PublisherAnswer> {
  try {
    const request = parseRequest(bytes);
    // Under the lock, the lock's own files would be listed as the user's changes.
    const observation = await observe(repo);
    return await underLock(repo, options, async (tree) => {
      const published = await publishRequest(repo, tree, request, observation);
      const { durable, leftovers, ...rest } = published;
      const status = durable ? "published" : "published-with-durability-warning";
      return withLeftovers({ status, ...rest }, leftovers);
    });
  } catch (error) {
    return failureAnswer(error);
  }
}

/** Undoes an interrupted publication or render. */
export function recoverConversations(
  repo: Repository,
  options: PublisherOptions = {},
): Promise<PublisherAnswer> {
  return underLock(repo, options, (tree) => {
    if (!hasMarker(tree)) return { status: "no-recovery-needed", warnings: clearLeftovers(tree) };
    const { warnings, ...paths } = rollBack(tree);
    // Leftovers of other writes get a warning, but do not change the status of this recovery.
    const others = warnings.length > 0 ? [] : clearLeftovers(tree);
    const outcome = { status: "recovered-retry-required", ...paths, warnings: others };
    return withLeftovers(outcome, warnings);
  });
}

/** Changes the status and adds warnings, if something could not be cleared away. */
function withLeftovers(outcome: Outcome, leftovers: string[]): Outcome {
  if (leftovers.length === 0) return outcome;
  const status = WITH_LEFTOVERS[outcome.status] ?? outcome.status;
  const warnings = [...(outcome.warnings ?? []), ...leftovers];
  if (SUCCESSES.includes(status)) return { ...outcome, status, warnings };
  const details = [...(outcome.details ?? []), ...leftovers];
  return { error: leftovers[0], ...outcome, status, warnings, details };
}

async function underLock(
  repo: Repository,
  { project = repo.layout.cwd, waitSeconds = 30 }: PublisherOptions,
  work: (tree: Tree) => Outcome | Promise<Outcome>,
): Promise<PublisherAnswer> {
  let outcome: Outcome | undefined;
  // The outcome is kept here, so that a failure to release the lock does not hide it.
  const run = async (tree: Tree): Promise<Outcome> => {
    try {
      outcome = await work(tree);
    } catch (error) {
      outcome = failureAnswer(error);
    }
    return outcome;
  };
  try {
    const tree = openTree(repo, realpathSync.native(project));
    return { protocol, ...(await withWriteLock(tree, run, waitSeconds)) };
  } catch (error) {
    if (!outcome) return failureAnswer(error);
    const leftover = `cannot release the lock '${LOCK}': ${errorText(error)}`;
    return { protocol, ...withLeftovers(outcome, [leftover]) };
  }
}
