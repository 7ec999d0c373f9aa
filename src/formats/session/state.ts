import { shortHash } from "../../entry/describe.js";
import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { commitsUpToHead, isOwnCommit, type CommitWithFiles } from "../../git/log.js";
import type { Repository } from "../../git/repository.js";
import { countCommits } from "../../git/revisions.js";
import type { Status } from "../../git/status.js";
import { key } from "../../log/keys.js";
import { openLog, type Log } from "../../log/log.js";
import { createRedactor } from "../../redaction/redactor.js";
import type { PathTest } from "../format.js";
import { wasSaved } from "../pending.js";
import { publishable } from "../publishable.js";
import { withRetiredMarked } from "../retired.js";
import { describeUncommitted, statusOfWork } from "../work-state.js";
import { filesTouched, type TouchedFile } from "./files.js";

/** The current session, with nothing private in it and redacted already. */
export interface SessionState {
  /** Newest first, with retired items marked and resolved questions left out. */
  entries: Entry[];
  /** How many commits the user has made since it began. */
  commits: number;
  files: TouchedFile[];
  /** A line for each fact, or for why there are none. */
  git: string[];
}

const MAX_COMMITS = 1000;

export async function readSession(repo: Repository, isWork: PathTest): Promise<SessionState> {
  const [log, status] = await Promise.all([openLog(repo), statusOfWork(repo, isWork)]);
  const latest = await latestSave(log, status);
  const all = latest ? await entriesOfSession(log, latest) : [];
  const first = (latest?.sessionId && (await log.get(latest.sessionId))) || all.at(-1);
  const [commits, git] = await Promise.all([
    first ? commitsSince(repo, first) : [],
    describeState(repo, status),
  ]);
  // Redaction is the costly step, so the bulky parts that no section shows are dropped first.
  const entries = (
    await withRetiredMarked(log, await publishable(log, all), { openQuestionsOnly: true })
  )
    .filter((entry) => !entry.private)
    .map((entry) => ({ ...entry, git: null, findings: [], rescue: undefined }));
  const files = filesTouched(commits, status?.items ?? [], entries);
  return createRedactor(repo).deep({
    entries,
    commits: commits.length,
    files: files.filter(({ path }) => isWork(path)),
    git,
  });
}

/**
 * What someone saved on purpose decides the session, and this branch's saves come first. A private
 * save never does: a session with nothing to show would empty the file.
 */
async function latestSave(log: Log, status: Status | undefined): Promise<Entry | undefined> {
  const onBranch = key.branch(status?.branch);
  for (const keys of [[onBranch, key.explicit], [onBranch], [key.explicit]]) {
    const found = await log.first({
      keys: [key.local, key.kind("snapshot"), key.shareable, ...keys],
      where: wasSaved,
    });
    if (found) return found;
  }
  return undefined;
}

function entriesOfSession(log: Log, member: Entry): Promise<Entry[]> {
  return log.list({
    keys: [key.local, key.session(member)],
    anyOf: [key.explicit, key.meaningful],
    where: (entry) => entry.kind === "snapshot" && wasSaved(entry),
  });
}

async function commitsSince(repo: Repository, first: Entry): Promise<CommitWithFiles[]> {
  const head = first.git?.head;
  // A session that a commit began includes that commit.
  const after = head && first.kind === "commit" ? await repo.objects.resolve(`${head}^`) : head;
  const otherwise = { since: new Date(createdTime(first)).toISOString() };
  const commits = await commitsUpToHead(repo, {
    after,
    otherwise,
    max: MAX_COMMITS,
    withFiles: true,
  });
  return commits.filter((commit) => isOwnCommit(repo, commit));
}

async function describeState(repo: Repository, status: Status | undefined): Promise<string[]> {
  if (!status) return [repo.layout.standalone ? "Not a git repository." : "Git state unavailable."];
  const { head, branch } = status;
  const [[last], unpushed] = await Promise.all([
    commitsUpToHead(repo, { max: 1 }),
    countUnpushed(repo, status),
  ]);
  const changes = describeUncommitted(status);
  return [
    `Last commit: ${head ? `${shortHash(head)} (${last?.subject ?? "unavailable"})` : "none yet"}`,
    `Unpushed commits: ${unpushed}`,
    `Branch: ${branch ?? "(detached HEAD)"}`,
    `Working directory: ${changes ? `Modified (${changes})` : "Clean"}`,
  ];
}

/** With no upstream none is guessed: a commit counts when no remote-tracking branch has it. */
async function countUnpushed(repo: Repository, { head, upstream }: Status): Promise<string> {
  if (!head) return "0";
  if (upstream?.ahead !== undefined) return String(upstream.ahead);
  const count = await countCommits(repo, { from: "HEAD", notOnRemotes: true }).catch(
    () => "unknown",
  );
  return `${count} (${upstream ? "the upstream is gone" : "no upstream"})`;
}
