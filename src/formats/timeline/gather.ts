import { basename } from "node:path";
import type { Entry } from "../../entry/schema.js";
import { projectName, worktreeRoots } from "../../git/worktrees.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { createRedactor } from "../../redaction/redactor.js";
import { InForce, placeOfHead } from "../../threads/in-force.js";
import { publishable } from "../publishable.js";
import type { Checkpoint, Timeline } from "./data.js";
import { detailsOf } from "./details.js";
import type { TimelineOptions } from "./format.js";
import { judgedItems, toItem } from "./items.js";
import { findMerges } from "./merges.js";
import { Room } from "./room.js";
import { Shown } from "./shown.js";

const MAX_CHECKPOINTS = 5000;

const grouped = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

/** All that the page shows, redacted. */
export async function gatherTimeline(log: Log, options: TimelineOptions): Promise<Timeline> {
  const { limit = MAX_CHECKPOINTS, private: withPrivate = false } = options;
  const { repo } = log;
  const inForce = new InForce(log, await placeOfHead(log));
  const { clock, reach, place } = inForce;
  const shown = new Shown(createRedactor(repo, { hidePlace: await worktreeRoots(repo) }), clock);
  const listed = await log.list({ keys: withPrivate ? [] : [key.shareable], limit: limit + 1 });
  const newest = await clock.newestFirst(listed.slice(0, limit));
  const safe = await publishable(log, newest);

  const room = new Room(shown);
  const titles = room.fill("titles", safe, (entry): Checkpoint => ({
    ...shown.origin(entry),
    title: shown.line(entry.title),
    kind: entry.kind === "snapshot" ? undefined : entry.kind,
    private: entry.private || undefined,
    isCut: true,
  }));
  const entries = newest.slice(0, titles.length);
  const hasOlder = listed.length > entries.length;
  const found = await findMerges(inForce, entries, shown);
  const merges = room.fill(
    "merges",
    found.sort((a, b) => b.time - a.time),
    (merge) => merge,
  );
  const judged = await judgedItems(inForce, entries, { withPrivate, hasOlder });
  const items = room.fill("items", judged, (item) => toItem(item, shown, withPrivate));
  const details = room.fill("details", safe.slice(0, titles.length), (entry) =>
    detailsOf(entry, shown),
  );
  reach.finish();
  describeLanes(shown, entries, inForce);

  const lacksItems = new Set(judged.slice(items.length).map(({ entry }) => entry.id));
  const checkpoints = titles.map((title, at): Checkpoint => {
    const checkpoint = { ...title, ...details[at] };
    return lacksItems.has(title.id) ? { ...checkpoint, isCut: true } : checkpoint;
  });
  const notices = [
    hasOlder && `Only the newest ${grouped(entries.length)} checkpoints are shown.`,
    (details.length < titles.length || lacksItems.size > 0) &&
      "Some details of older checkpoints are left out, to keep the page under 5 MB.",
  ];
  return {
    project: shown.line(projectName(repo) ?? basename(repo.root)),
    here: place.branch === null ? "this checkout" : shown.line(place.branch),
    withPrivate,
    notices: notices.filter((notice) => notice !== false),
    authors: shown.authors,
    lanes: shown.lanes,
    checkpoints: checkpoints.reverse(),
    merges: merges.reverse(),
    items: items.sort((a, b) => b.time - a.time),
  };
}

/** A cut is shown only from a branch that the page may name anyway. */
function describeLanes(shown: Shown, entries: readonly Entry[], { reach }: InForce): void {
  const { branches } = reach.ancestry;
  for (const { git } of entries) {
    const { from, at = "" } = git?.cut ?? {};
    if (!from || !git?.branch || from === git.branch) continue;
    if (!shown.laneIndexes.has(from) && !branches.isTrunk(from)) continue;
    const lane = shown.lanes[shown.lane(git.branch)];
    if (lane) lane.cut = { lane: shown.lane(from), time: Math.floor(Date.parse(at) / 1000) };
  }
  for (const [branch, at] of shown.laneIndexes) {
    const lane = shown.lanes[at];
    if (lane && branches.isTrunk(branch)) lane.isTrunk = true;
  }
}
