import { authorKey } from "../../entry/author-key.js";
import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { fromRoot, isInWorkTree, isTracked } from "../../git/paths.js";
import type { Repository } from "../../git/repository.js";
import { key } from "../../log/keys.js";
import { openLog, type Log, type Query } from "../../log/log.js";
import { stringify } from "../../markdown/processor.js";
import { createRedactor } from "../../redaction/redactor.js";
import { NegativeAnswer } from "../../support/errors.js";
import { oneLine, truncate } from "../../support/text.js";
import { localDate } from "../../support/time.js";
import { writesNothing, type Outcome, type PathTest } from "../format.js";
import { readHistory, writeHistory } from "../history.js";
import { titleOf } from "../items.js";
import { markBlock, renderedRanges, type Piece } from "../markers.js";
import { caughtUp, pendingEntries, wasSaved } from "../pending.js";
import { publishable } from "../publishable.js";
import { withRetiredMarked } from "../retired.js";
import { updateFile } from "../update.js";
import { workMatcher } from "../work-state.js";
import { blockNodes } from "./block.js";
import { gatherFacts, type Previous } from "./facts.js";
import { TITLE, type MemoryOptions } from "./format.js";
import { locateMemory } from "./locate.js";
import { placeForBlock } from "./place.js";

const MAX_SAVES = 100;

/** Adds one State Snapshot to MEMORY.md, for the user's saves since their last one. */
export async function renderMemory(
  repo: Repository,
  options: MemoryOptions,
  isRendered: PathTest,
): Promise<Outcome> {
  const path = await locateMemory(repo, options);
  const isWork = workMatcher(repo, path, isRendered);
  return updateFile(repo, path, options, async (file, realPath) => {
    const shouldBeTracked = file.exists && !writesNothing(options) && isInWorkTree(repo, realPath);
    const [log, tracked] = await Promise.all([
      openLog(repo),
      shouldBeTracked && isTracked(repo, realPath),
    ]);
    const author = markOf(repo);
    const ranges = renderedRanges(file.view).filter(({ fields }) => fields.by === author);
    const history = readHistory(repo, "memory", realPath, author);
    const remember = async (): Promise<void> =>
      writeHistory(repo, "memory", await caughtUp(log, history));
    const fromTheStart = !file.exists || !!options.all;
    const found = await pendingEntries(log, { ranges, history, fromTheStart }, ownSaves(log));
    if (found.length === 0) {
      return { edits: [], report: { added: [] }, finish: file.exists ? remember : undefined };
    }
    const saves = await withRetiredMarked(log, await publishable(log, found.slice(0, MAX_SAVES)), {
      openQuestionsOnly: true,
    });
    const { at, previousDay } = placeForBlock(file.view);
    const previous = { head: ranges[0]?.fields.head, day: previousDay };
    const isCut = found.length > MAX_SAVES;
    const { block, headline } = await compose(repo, { isWork, saves, isCut, previous }, options);
    const header = /\S/.test(file.view) ? [] : [`${TITLE}\n\n`];
    return {
      edits: [file.insertion(at, [...header, ...block])],
      report: { added: saves.map(({ id }) => id), headline },
      async finish() {
        await remember();
        if (tracked || !shouldBeTracked) return;
        repo.reporter.warn(`${fromRoot(repo, path)} is untracked`, "'git add' it to share it");
      },
    };
  });
}

/** What tells the user's blocks from their teammates'. */
function markOf(repo: Repository): string {
  const { name, email } = repo.author();
  return authorKey(email || name).slice(0, 8);
}

function ownSaves(log: Log): Query {
  const { name, email } = log.repo.author();
  const isOwn = (author: string): boolean =>
    email ? author.toLowerCase().endsWith(`<${email.toLowerCase()}>`) : author === `${name} <>`;
  return {
    keys: [key.kind("snapshot"), key.explicit, key.shareable],
    anyOf: log.authorKeys(isOwn),
    where: wasSaved,
    limit: MAX_SAVES + 1,
  };
}

/** The first thing that someone said in the saves, which are newest first. */
function headlineOf(saves: readonly Entry[]): string | undefined {
  const otherWords = saves.flatMap((save) => [
    save.status,
    ...[save.findings, save.decisions, save.changed?.map(({ layer }) => layer), save.issues],
    ...[save.lessons, save.questions, save.routing, save.context, save.next, save.phase],
  ]);
  return [...saves.map(titleOf), ...otherWords.flat()].find((words) => words?.trim());
}

interface Coverage {
  isWork: PathTest;
  /** Newest first. */
  saves: Entry[];
  isCut: boolean;
  previous: Previous;
}

async function compose(
  repo: Repository,
  { isWork, saves, isCut, previous }: Coverage,
  options: MemoryOptions,
): Promise<{ block: Piece[]; headline: string }> {
  const words = options.headline?.trim() || headlineOf(saves);
  if (words === undefined) {
    throw new NegativeAnswer(
      "the State Snapshot would be empty: the new saves hold only git state",
      {
        hint: `save one with -m "<what you did>", or pass --headline`,
      },
    );
  }
  const firstDay = previous.day ?? localDate(new Date(createdTime(saves.at(-1) as Entry)));
  const [facts, fromGitHub] = await Promise.all([
    gatherFacts(repo, isWork, saves, previous),
    options.gh && !options.check ? (await import("./github.js")).askGitHub(repo, firstDay) : [],
  ]);
  // A save's list of changed files is long, and no part of the block.
  const slim = saves.map((save) => ({ ...save, git: save.git && { ...save.git, changes: [] } }));
  const safe = createRedactor(repo).deep({ words, saves: slim, facts, fromGitHub });
  const headline = truncate(oneLine(safe.words), 200);
  const nodes = blockNodes({ ...safe, headline, isCut, day: localDate(new Date()) });
  const fields = {
    ids: saves.map(({ id }) => id).join(","),
    by: markOf(repo),
    head: facts.head?.slice(0, 12),
  };
  return { block: markBlock("memory", fields, [`${stringify(nodes)}\n`]), headline };
}
