import { shortHash } from "../../entry/describe.js";
import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { commitsUpToHead, isOwnCommit, type CommitWithFiles } from "../../git/log.js";
import type { Repository } from "../../git/repository.js";
import { countCommits } from "../../git/revisions.js";
import type { Status } from "../../git/status.js";
import { openLog } from "../../log/log.js";
import { createRedactor } from "../../redaction/redactor.js";
import type { PathTest } from "../format.js";
import { publishable } from "../publishable.js";
import { withRetiredMarked } from "../retired.js";
import { describeUncommitted, statusOfWork } from "../work-state.js";
import { entriesOfSession, latestSave } from "./choose.js";
import { filesTouched, type TouchedFile } from "./files.js";

/** The current session, with nothing private in it and redacted already. */
export interface SessionState {
  /** Newest first, with retired items marked and resolved questions left out. */
  entries: Entry[];
  /** How many commits its author has made since it began. */
  commits: number;
  files: TouchedFile[];
  /** A line for each fact, or for why there are none. */
  git: string[];
}

const MAX_COMMITS = 1000;

export async function readSession(repo: Repository, isWork: PathTest): Promise<SessionState> {
  const [log, status] = await Promise.all([openLog(repo), statusOfWork(repo, isWork)]);
  const latest = await latestSave(log, {
    branch: status?.branch ?? null,
    tip: status?.head ?? null,
  });
  const all = latest ? await entriesOfSession(log, latest) : [];
  // A pulled entry cannot join anyone else's session, whichever one it names.
  const firstId = latest?.sharedBy ? undefined : latest?.sessionId;
  const first = (firstId && (await log.get(firstId))) || all.at(-1);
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
  const address = first.author.email.toLowerCase();
  return commits.filter((commit) =>
    first.sharedBy ? commit.email.toLowerCase() === address : isOwnCommit(repo, commit),
  );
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
