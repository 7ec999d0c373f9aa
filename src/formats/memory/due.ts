import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { key } from "../../log/keys.js";
import type { Log, Query } from "../../log/log.js";
import { unique, uniqueBy } from "../../support/lists.js";
import type { InForce } from "../../threads/in-force.js";
import type { History } from "../history.js";
import { caughtUp, pendingEntries, wasSaved, type Progress } from "../pending.js";

export const MAX_SAVES = 100;
// A block takes this branch's saves however old they are. These bound what is kept of the others.
const MAX_FROM_ELSEWHERE = 1000;
const MAX_BRANCHES = 500;

export interface Due {
  /** Newest first. There may be more than a block takes. */
  saves: Entry[];
  /** The file's history once it has been given them. */
  history: History;
}

/**
 * The user's saves that reach this branch, and that the file has not been given. One checkout
 * serves many branches, so each has a mark of its own for how far its saves were rendered, and a
 * save that was passed over waits for the merge that brings it.
 */
export async function dueSaves(inForce: InForce, progress: Progress): Promise<Due> {
  const { log, place, clock, reach } = inForce;
  const { history, ranges, fromTheStart } = progress;
  const shown = new Set(ranges.flatMap(({ ids }) => ids));
  const branch = place.branch ?? "";
  const marks = new Map(history.branches);
  // The first release kept one mark, and had rendered every branch's saves up to it.
  const floor = history.branches ? history.floor : history.through;
  const through = marks.get(branch) ?? floor ?? (await lastShown(log, place.branch, shown));
  const onBranch = {
    ranges,
    history: { ...history, through },
    fromTheStart: fromTheStart || !through,
  };
  const own = ownSaves(log);
  const isHere = ({ git }: Entry): boolean => (git?.branch ?? null) === place.branch;
  const here = await pendingEntries(log, onBranch, {
    ...own,
    keys: [...(own.keys ?? []), key.branch(place.branch)],
    limit: MAX_SAVES + 1,
  });
  // Saves that are older than a full block would be left out wherever they were made.
  const since = here[MAX_SAVES] && new Date(createdTime(here[MAX_SAVES]));
  const recent = await pendingEntries(log, progress, {
    ...own,
    since,
    where: (entry) => !isHere(entry) && wasSaved(entry),
    limit: MAX_FROM_ELSEWHERE,
  });
  // Only a new commit or another branch can bring what was passed over.
  const waitingAt = `${branch} ${place.tip}`;
  const hasMoved = history.waitingAt !== waitingAt;
  const { waiting: earlier = [] } = history;
  const waiting = hasMoved ? await savesWithIds(log, earlier) : [];
  const others = uniqueBy([...recent, ...waiting], ({ id }) => id).filter(
    (entry) => !isHere(entry) && !shown.has(entry.id),
  );
  const reaches = await Promise.all(others.map(reach.has));
  const passedOver = others.filter((_, at) => !reaches[at]).map(({ id }) => id);

  const now = await caughtUp(log, history);
  marks.delete(branch);
  if (now.through) marks.set(branch, now.through);
  return {
    saves: await clock.newestFirst([...here, ...others.filter((_, at) => reaches[at])]),
    history: {
      ...now,
      floor,
      branches: [...marks].slice(-MAX_BRANCHES),
      waiting: unique([...passedOver, ...(hasMoved ? [] : earlier)]).slice(0, MAX_FROM_ELSEWHERE),
      waitingAt,
    },
  };
}

function ownSaves(log: Log): Query {
  const { name, email } = log.repo.author();
  const isOwn = (author: string): boolean =>
    email ? author.toLowerCase().endsWith(`<${email.toLowerCase()}>`) : author === `${name} <>`;
  return {
    keys: [key.kind("snapshot"), key.explicit, key.shareable],
    anyOf: log.authorKeys(isOwn),
    where: wasSaved,
  };
}

/** The id of the branch's latest save that the file shows. */
async function lastShown(
  log: Log,
  branch: string | null,
  shown: ReadonlySet<string>,
): Promise<string | undefined> {
  const keys = [key.local, key.branch(branch)];
  return (await log.first({ keys, anyOf: Array.from(shown, key.id) }))?.id;
}

/** One may have been forgotten or made private since it was noted. */
async function savesWithIds(log: Log, ids: readonly string[]): Promise<Entry[]> {
  return log.list({ keys: [key.local, key.shareable], anyOf: ids.map(key.id) });
}
