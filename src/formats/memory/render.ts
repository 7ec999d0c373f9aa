import { authorKey } from "../../entry/author-key.js";
import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { fromRoot, isInWorkTree, isTracked } from "../../git/paths.js";
import type { Repository } from "../../git/repository.js";
import { openLog } from "../../log/log.js";
import { stringify } from "../../markdown/processor.js";
import { createRedactor } from "../../redaction/redactor.js";
import { NegativeAnswer } from "../../support/errors.js";
import { oneLine, truncate } from "../../support/text.js";
import { localDate } from "../../support/time.js";
import { InForce, placeOfHead } from "../../threads/in-force.js";
import { writesNothing, type Outcome, type PathTest } from "../format.js";
import { readHistory, writeHistory } from "../history.js";
import { titleOf } from "../items.js";
import { markBlock, renderedRanges, type Piece } from "../markers.js";
import { updateFile } from "../update.js";
import { workMatcher } from "../work-state.js";
import { blockNodes, MAX_EARLIER_QUESTIONS } from "./block.js";
import { dueSaves, MAX_SAVES } from "./due.js";
import { gatherFacts, type Previous } from "./facts.js";
import { TITLE, type MemoryOptions } from "./format.js";
import { locateMemory } from "./locate.js";
import { asSeenHere, isOnBranch, openQuestions } from "./notes.js";
import { placeForBlock } from "./place.js";
import { resolveConflict } from "./resolve.js";

/** Adds one State Snapshot to MEMORY.md, for the user's saves since their last one. */
export async function renderMemory(
  repo: Repository,
  options: MemoryOptions,
  isRendered: PathTest,
): Promise<Outcome> {
  const path = await locateMemory(repo, options);
  const isWork = workMatcher(repo, path, isRendered);
  return updateFile(repo, path, options, async (onDisk, realPath) => {
    const shouldBeTracked =
      onDisk.exists && !writesNothing(options) && isInWorkTree(repo, realPath);
    const [log, tracked, resolved] = await Promise.all([
      openLog(repo),
      shouldBeTracked && isTracked(repo, realPath),
      onDisk.exists ? resolveConflict(repo, realPath, onDisk) : undefined,
    ]);
    const file = resolved ?? onDisk;
    const inForce = new InForce(log, await placeOfHead(log));
    const author = markOf(repo);
    const ranges = renderedRanges(file.view).filter(({ fields }) => fields.by === author);
    const due = await dueSaves(inForce, {
      ranges,
      history: readHistory(repo, "memory", realPath, author),
      fromTheStart: !file.exists || !!options.all,
    });
    const remember = (): void => {
      writeHistory(repo, "memory", due.history);
      inForce.reach.finish();
    };
    const saves = due.saves.slice(0, MAX_SAVES);
    const report = { added: saves.map(({ id }) => id), ...(resolved && { resolved: true }) };
    if (saves.length === 0) {
      return {
        replacement: resolved,
        edits: [],
        report,
        finish: file.exists ? remember : undefined,
      };
    }
    const { at, previousDay } = placeForBlock(file.view);
    const previous = { head: ranges[0]?.fields.head, day: previousDay };
    const isCut = due.saves.length > MAX_SAVES;
    const { block, headline } = await compose(inForce, { isWork, saves, isCut, previous }, options);
    const header = /\S/.test(file.view) ? [] : [`${TITLE}\n\n`];
    return {
      replacement: resolved,
      edits: [file.insertion(at, [...header, ...block])],
      report: { ...report, headline },
      finish() {
        remember();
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
  inForce: InForce,
  { isWork, saves: asSaved, isCut, previous }: Coverage,
  options: MemoryOptions,
): Promise<{ block: Piece[]; headline: string }> {
  const { log, place, clock } = inForce;
  const { repo } = log;
  const saves = await asSeenHere(inForce, asSaved);
  const own = saves.filter((save) => isOnBranch(save, place.branch));
  const words = options.headline?.trim() || (headlineOf(own) ?? headlineOf(saves));
  if (words === undefined) {
    throw new NegativeAnswer(
      "the State Snapshot would be empty: the new saves hold only git state",
      {
        hint: `save one with -m "<what you did>", or pass --headline`,
      },
    );
  }
  const firstDay = previous.day ?? localDate(new Date(createdTime(saves.at(-1) as Entry)));
  const [facts, questions, fromGitHub] = await Promise.all([
    gatherFacts(repo, isWork, saves, previous),
    openQuestions(
      inForce,
      saves.flatMap((save) => save.questions).length + MAX_EARLIER_QUESTIONS + 1,
    ),
    options.gh && !options.check ? (await import("./github.js")).askGitHub(repo, firstDay) : [],
  ]);
  // A save's list of changed files is long, and no part of the block.
  const slim = saves.map((save) => ({ ...save, git: save.git && { ...save.git, changes: [] } }));
  const { session } = (own.length > 0 ? own : saves).find((save) => save.session) ?? {};
  const label = session ?? place.branch ?? saves[0]?.git?.branch ?? "session";
  const safe = createRedactor(repo).deep({
    words,
    label,
    saves: slim,
    questions,
    facts,
    fromGitHub,
  });
  const headline = truncate(oneLine(safe.words), 200);
  const nodes = blockNodes({ ...safe, headline, isCut, day: localDate(new Date()) });
  const fields = {
    ids: saves.map(({ id }) => id).join(","),
    by: markOf(repo),
    head: facts.head?.slice(0, 12),
    at: String(Math.floor(await clock.instantOf(asSaved[0] as Entry))),
  };
  return { block: markBlock("memory", fields, [`${stringify(nodes)}\n`]), headline };
}
