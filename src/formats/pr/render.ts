import { resolve } from "node:path";
import { isBare, shortHash } from "../../entry/describe.js";
import type { Entry } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { worktreeRoots } from "../../git/worktrees.js";
import { key } from "../../log/keys.js";
import { openLog, type Log } from "../../log/log.js";
import { createRedactor } from "../../redaction/redactor.js";
import { NegativeAnswer, UsageError, UserError } from "../../support/errors.js";
import { collect, uniqueBy } from "../../support/lists.js";
import { plural } from "../../support/text.js";
import { baseBranch, endNamed, type End } from "../../threads/range-ends.js";
import { Range } from "../../threads/range.js";
import type { Outcome } from "../format.js";
import { isUnedited, markBlock, renderedRanges } from "../markers.js";
import { readFacts } from "./facts.js";
import type { PrOptions } from "./format.js";
import { writeDescription } from "./text.js";

const MAX_CHECKPOINTS = 2000;

export async function renderPr(repo: Repository, options: PrOptions): Promise<Outcome> {
  const text = await describeBranch(repo, options.base);
  if (options.output === undefined) return { path: "", changed: true, content: Buffer.from(text) };
  const path = resolve(repo.layout.cwd, options.output);
  const { updateFile } = await import("../update.js");
  // In a file it is a marked block, so that a template around it is kept.
  const block = markBlock("pr", {}, [text]);
  return updateFile(repo, path, options, (file) => {
    const old = renderedRanges(file.view).find(({ kind }) => kind === "pr");
    if (!old) return { edits: [file.insertion(file.view.length, block)] };
    if (!isUnedited(file.decode(old.start, old.end), old)) {
      throw new NegativeAnswer(`the description in '${path}' was edited`, {
        hint: "move your words outside its markers, or delete it",
      });
    }
    const edits = [{ start: old.start, end: old.end, pieces: block }];
    return { edits: file.splice(edits).equals(file.bytes) ? [] : edits };
  });
}

async function describeBranch(repo: Repository, base: string | undefined): Promise<string> {
  if (repo.layout.standalone) {
    throw new UserError("there is no branch outside a git repository", {
      hint: "run this in a checkout",
    });
  }
  if (base === "") throw new UsageError("--base is empty", { hint: "name a branch" });
  const [log, roots] = await Promise.all([openLog(repo), worktreeRoots(repo)]);
  const [from, to] = await Promise.all([baseBranch(log, base), endNamed(log, "HEAD")]);
  if (!from) {
    throw new UserError("cannot tell which branch this one will be merged into", {
      hint: "name it with --base, or run 'git remote set-head origin --auto'",
    });
  }
  const range = await Range.open(log, { from, to });
  const isEmpty = from.branch === to.branch && range.commits.length === 0;
  if (isEmpty) {
    const reason =
      from.name === to.branch ? "is the base itself" : `has nothing that '${from.name}' lacks`;
    throw new NegativeAnswer(`${nameOf(to)} ${reason}`, {
      hint: "switch to the branch to describe, or name another base with --base",
    });
  }
  const query = {
    keys: [key.meaningful],
    where: (entry: Entry) => !isBare(entry) || !!entry.activity,
  };
  const all = await collect(range.entries({ ...query, limit: MAX_CHECKPOINTS + 1 }));
  const read = await range.inForce.clock.newestFirst(all.slice(0, MAX_CHECKPOINTS));
  const entries = read.filter((entry) => !entry.private);
  const held = read.filter((entry) => entry.private);

  const redactor = createRedactor(repo, { hidePlace: roots });
  const authors = uniqueBy(entries.toReversed(), ({ author }) => author.email.toLowerCase());
  const source = {
    checkpoints: `${all.length > MAX_CHECKPOINTS ? "the latest " : ""}${plural(entries.length, "checkpoint")}`,
    authors: authors.map(({ author }) => author.name),
    commit: to.tip ? shortHash(to.tip) : undefined,
    base: from.name,
  };
  const text = writeDescription(await readFacts(log, range, entries), source, redactor);
  if (text === "") throw nothingToDescribe(from, to, held);
  warnOfGaps(log, range, held);
  return text;
}

const nameOf = ({ branch }: End): string => (branch === null ? "HEAD" : `'${branch}'`);

/** The newest that someone saved on purpose says the most. */
function howToRelease(held: Entry[]): string {
  const { id } = held.find(({ automatic }) => !automatic) ?? held[0] ?? {};
  return `release one with 'git checkpoint amend ${id} --no-private'`;
}

function nothingToDescribe(from: End, to: End, held: Entry[]): NegativeAnswer {
  const save = `'git checkpoint -m "<what and why>"'`;
  if (held.length === 0) {
    return new NegativeAnswer(`no checkpoint describes ${nameOf(to)} since '${from.name}'`, {
      hint: `save one with ${save}, or get a teammate's with 'git checkpoint pull'`,
    });
  }
  const subject = held.length === 1 ? "the only checkpoint" : `all ${held.length} checkpoints`;
  return new NegativeAnswer(
    `${subject} of ${nameOf(to)} ${held.length === 1 ? "is" : "are"} private`,
    {
      hint: `${howToRelease(held)} ('git checkpoint log ${from.name}..' lists them), or save another with ${save}`,
    },
  );
}

/** These go to the user alone: even the number of private checkpoints stays out of the text. */
function warnOfGaps({ repo }: Log, { doubt }: Range, held: Entry[]): void {
  const written = held.filter(({ automatic }) => !automatic);
  if (written.length > 0) {
    repo.reporter.warn(
      `left out ${plural(written.length, "private checkpoint")}`,
      howToRelease(written),
    );
  }
  if (doubt) repo.reporter.warn(doubt);
}
