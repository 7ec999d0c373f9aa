import { describeGit } from "../../entry/describe.js";
import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { fromRoot, isIgnored, isInWorkTree } from "../../git/paths.js";
import type { Repository } from "../../git/repository.js";
import { key } from "../../log/keys.js";
import { openLog } from "../../log/log.js";
import { errorCode, UserError } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import { localMinute } from "../../support/time.js";
import { writesNothing, type Outcome } from "../format.js";
import { readHistory, writeHistory, type History } from "../history.js";
import { renderedRanges } from "../markers.js";
import { caughtUp, pendingEntries } from "../pending.js";
import { chosenPath } from "../target.js";
import { updateFile } from "../update.js";
import { archiveOlder } from "./archive.js";
import { FILE, type SnapshotOptions } from "./format.js";
import { snapshotLocations } from "./locations.js";
import { belongsInSnapshot, importedFrom, planInsertions } from "./plan.js";
import { slotsOf } from "./slots.js";

const LONG_FILE_LINES = 2000;
const MAX_ADDED = 5000;
const UNWRITABLE = ["EACCES", "EPERM", "EROFS", "ENOSPC", "EDQUOT"];

/** Adds to snapshot.md the checkpoints that it lacks. */
export async function renderSnapshot(repo: Repository, options: SnapshotOptions): Promise<Outcome> {
  const chosen = chosenPath(repo, FILE, options);
  const paths = chosen ? [chosen] : snapshotLocations(repo);
  const added = await addToFirstWritable(repo, paths, options);
  if (!options.archive || writesNothing(options)) return added;
  const { changed, after, content, archived } = await archiveOlder(repo, added.path, options);
  const hints = [...(added.hints ?? [])];
  if (archived?.entries) {
    const history = readHistory(repo, "snapshot", archived.path);
    hints.push(...(await giveHints(repo, history, false)));
  }
  return { ...added, changed: added.changed || changed, after, content, archived, hints };
}

async function addToFirstWritable(
  repo: Repository,
  [path = "", ...others]: readonly string[],
  options: SnapshotOptions,
): Promise<Outcome> {
  try {
    return await addEntries(repo, path, options);
  } catch (error) {
    const isUnwritable =
      error instanceof UserError && UNWRITABLE.includes(errorCode(error.cause) ?? "");
    if (!isUnwritable || others.length === 0 || writesNothing(options)) throw error;
    repo.reporter.warn(error.message, `trying '${others[0]}'`);
    return addToFirstWritable(repo, others, options);
  }
}

function addEntries(repo: Repository, path: string, options: SnapshotOptions): Promise<Outcome> {
  return updateFile(repo, path, options, async (file, realPath) => {
    const log = await openLog(repo, { pulled: false });
    const ranges = renderedRanges(file.view);
    const history = readHistory(repo, "snapshot", realPath);
    const isFromHere = importedFrom(file, fromRoot(repo, path));
    const limit = Math.floor(repo.config.number("checkpoint.snapshotLimit", MAX_ADDED));
    const max = options.all || limit < 1 ? Infinity : limit;
    const own = ranges.filter(({ kind }) => kind === "snapshot");
    const progress = { ranges: own, history, fromTheStart: !file.exists || !!options.all };
    const pending = await pendingEntries(log, progress, {
      keys: [key.kind("snapshot")],
      where: (entry) => belongsInSnapshot(entry) && !isFromHere(entry),
      limit: max + 1,
    });
    const entries = pending.slice(0, max);
    if (pending.length > max && !options.check) {
      repo.reporter.warn(
        `only the newest ${plural(max, "checkpoint")} will be added`,
        "'git checkpoint render snapshot --all' adds the older ones too",
      );
    }
    return {
      edits:
        entries.length > 0 ? await planInsertions(log, file, slotsOf(file, ranges), entries) : [],
      report: describe(entries),
      async finish(outcome) {
        const now = await caughtUp(log, history);
        const isLong = !options.archive && (outcome.after?.lines ?? 0) > LONG_FILE_LINES;
        if (outcome.changed) outcome.hints = await giveHints(repo, now, isLong);
        else if (file.exists) writeHistory(repo, "snapshot", now);
      },
    };
  });
}

function describe(entries: readonly Entry[]): Partial<Outcome> {
  const [newest] = entries;
  return {
    added: entries.map(({ id }) => id),
    time: newest && localMinute(new Date(createdTime(newest))),
    git: newest?.git ? describeGit(newest.git) : undefined,
  };
}

/** The hints that are due for a file. It records them, with the rest of the history. */
async function giveHints(
  repo: Repository,
  history: History,
  isLong: boolean,
): Promise<NonNullable<Outcome["hints"]>> {
  const said = new Set(history.said);
  const name = fromRoot(repo, history.path);
  const hints = [];
  const isDue = !said.has("ignore") && isInWorkTree(repo, history.path);
  if (isDue && (await isIgnored(repo, history.path)) === false) {
    said.add("ignore");
    hints.push({
      message: `${name} is a personal recovery file, is not redacted, and git does not ignore it`,
      hint: `to keep it out of commits, add '/${name}' to .gitignore`,
    });
  }
  if (isLong && !said.has("long")) {
    hints.push({
      message: `${name} is longer than 2,000 lines`,
      hint: "'git checkpoint render snapshot --archive' moves older entries to snapshot-archive.md",
    });
  }
  if (isLong) said.add("long");
  else said.delete("long");
  writeHistory(repo, "snapshot", { ...history, said: [...said] });
  return hints;
}
