import type { Entry } from "../../entry/schema.js";
import { key } from "../../log/keys.js";
import type { Log, Query } from "../../log/log.js";
import type { Clock } from "../../threads/clock.js";
import { InForce } from "../../threads/in-force.js";
import type { Place } from "../../threads/place.js";
import { endNamed } from "../../threads/range-ends.js";
import { wasSaved } from "../pending.js";

const MAX_PULLED_TRIED = 50;

/** A private save never decides the session: one with nothing to show would empty the file. */
const saves = (...keys: string[]): Query => ({
  keys: [key.kind("snapshot"), key.shareable, ...keys],
  where: wasSaved,
});

/**
 * The save whose session the file shows. This branch's come first, and what someone saved on
 * purpose comes before what a hook did. A reviewer has only pulled ones.
 */
export async function latestSave(log: Log, place: Place): Promise<Entry | undefined> {
  const { clock, reach } = new InForce(log, place);
  const onBranch = key.branch(place.branch);
  const found =
    (await log.first(saves(key.local, onBranch, key.explicit))) ??
    (await pulledOn(log, clock, place)) ??
    (await log.first(saves(key.local, onBranch))) ??
    (await log.first(saves(key.local, key.explicit)));
  if (found) return found;
  // The branch may be checked out under another name, or as a detached HEAD.
  const pulled = await log.list({ ...saves(key.pulled, key.explicit), limit: MAX_PULLED_TRIED });
  for (const entry of await clock.newestFirst(pulled)) {
    if (await reach.hasWorkOf(entry)) return entry;
  }
  return undefined;
}

/** A HEAD that is detached at a branch's tip, as a reviewer's often is, counts as that branch. */
async function pulledOn(log: Log, clock: Clock, place: Place): Promise<Entry | undefined> {
  const detached = place.branch === null && place.tip ? await endNamed(log, place.tip) : undefined;
  const branch = detached && !detached.isPast ? detached.branch : place.branch;
  return branch ? clock.latest(saves(key.pulled, key.branch(branch), key.explicit)) : undefined;
}

export function entriesOfSession(log: Log, member: Entry): Promise<Entry[]> {
  return log.list({
    keys: [member.sharedBy ? key.pulled : key.local, key.session(member, member.sharedBy)],
    anyOf: [key.explicit, key.meaningful],
    where: (entry) => entry.kind === "snapshot" && wasSaved(entry),
  });
}
