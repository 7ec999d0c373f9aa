import { bisect } from "../../../support/lists.js";
import type { Lane } from "../data.js";
import { isMerge, laneOf, type Point } from "./model.js";
import { dayOf } from "./words.js";

// Work comes in bursts, so a linear axis would pile most points on each other. Here time keeps its
// order, a pause takes more room the longer it was, and no two points of a lane touch.

export interface Placed {
  point: Point;
  x: number;
  track: Track;
}

/** The stretch of a row that one branch has. Its label may need more room than its line. */
export interface Track {
  lane: number;
  y: number;
  start: number;
  end: number;
  labelEnd: number;
  count: number;
}

/** A cut or a merge. It leaves one track at `x`, and reaches the other `CURVE` further on. */
export interface Link {
  x: number;
  from: Track;
  to: Track;
  merge?: Point;
}

export interface Layout {
  width: number;
  height: number;
  /** In the order of the points. */
  placed: Placed[];
  tracks: Track[];
  links: Link[];
  days: { time: number; start: number; end: number }[];
}

export const CURVE = 26;
const ROW_HEIGHT = 46;
const MARGIN = 28;
const POINT_ROOM = 24;
const DAY_ROOM = 92;
const LETTER_WIDTH = 7.3;
const MAX_LABEL_WIDTH = 260;
/** With more lanes than this, those that do not overlap in time share a row. */
const MAX_OWN_ROWS = 7;

const pauseWidth = (seconds: number): number =>
  6 + Math.min(30, 4 * Math.log2(1 + Math.max(0, seconds) / 900));

/** Places points, given oldest first. A short timeline is stretched to the width that it has. */
export function layOut(points: readonly Point[], lanes: readonly Lane[], room: number): Layout {
  const tight = place(points, lanes, 1);
  if (tight.width >= room) return { ...tight, height: assignRows(tight.tracks, lanes) };
  let best = tight;
  for (let stretch = 1.1; stretch < 24; stretch *= 1.06) {
    const wider = place(points, lanes, stretch);
    if (wider.width > room) break;
    best = wider;
  }
  for (const track of best.tracks) if (lanes[track.lane]?.isTrunk) track.end = room;
  for (const day of best.days.slice(-1)) day.end = room;
  return { ...best, width: room, height: assignRows(best.tracks, lanes) };
}

function place(
  points: readonly Point[],
  lanes: readonly Lane[],
  stretch: number,
): Omit<Layout, "height"> {
  const tracks = new Map<number, Track>();
  const trackAt = (lane: number, x: number): Track => {
    const track = tracks.get(lane) ?? { lane, y: 0, start: x, end: x, labelEnd: x, count: 0 };
    [track.start, track.end] = [Math.min(track.start, x), Math.max(track.end, x)];
    tracks.set(lane, track);
    return track;
  };
  const placed: Placed[] = [];
  const links: Link[] = [];
  const days: Layout["days"] = [];
  const lastInLane = new Map<number, number>();
  const after = (lane: number, gap: number): number => (lastInLane.get(lane) ?? -Infinity) + gap;
  let [x, time] = [MARGIN + CURVE, points[0]?.time ?? 0];
  for (const point of points) {
    const lane = laneOf(point);
    if (placed.length > 0) x += pauseWidth(point.time - time) * stretch;
    time = Math.max(time, point.time);
    const today = days.at(-1);
    if (!today || dayOf(time) !== dayOf(today.time)) {
      const start = today ? Math.max(x, today.start + DAY_ROOM, (placed.at(-1)?.x ?? 0) + 16) : 0;
      if (today) today.end = start;
      days.push({ time, start, end: start });
      x = Math.max(x, start + 16);
    }
    x = Math.max(x, after(lane, POINT_ROOM), isMerge(point) ? after(point.from, CURVE + 8) : 0);
    lastInLane.set(lane, x);
    const track = trackAt(lane, x);
    if (isMerge(point)) {
      links.push({ x: x - CURVE, from: trackAt(point.from, x - CURVE), to: track, merge: point });
    } else track.count++;
    placed.push({ point, x, track });
  }
  for (const track of [...tracks.values()]) {
    const { cut } = lanes[track.lane] ?? {};
    const isShown = cut && (tracks.has(cut.lane) || lanes[cut.lane]?.isTrunk);
    if (!isShown || cut.time < (points[0]?.time ?? 0) - 86_400) continue;
    const next = placed[firstIndex(placed, ({ point }) => point.time >= cut.time)];
    const at = Math.min(next?.x ?? Infinity, track.start) - CURVE - 10;
    links.push({ x: at, from: trackAt(cut.lane, at), to: trackAt(track.lane, at + CURVE) });
  }
  let width = Math.max(x + MARGIN, (days.at(-1)?.start ?? 0) + DAY_ROOM);
  for (const track of tracks.values()) {
    const { name = "", isTrunk } = lanes[track.lane] ?? {};
    if (isTrunk) track.start = 0;
    const label = Math.min(MAX_LABEL_WIDTH, name.length * LETTER_WIDTH) + 44;
    track.labelEnd = Math.max(track.end, track.start + label);
    width = Math.max(width, track.labelEnd);
  }
  for (const track of tracks.values())
    if (lanes[track.lane]?.isTrunk) track.end = track.labelEnd = width;
  for (const day of days.slice(-1)) day.end = width;
  return { width, placed, tracks: [...tracks.values()], links, days };
}

/** Gives each track its height, the main line first, and returns the height of them all. */
function assignRows(tracks: Track[], lanes: readonly Lane[]): number {
  const rank = ({ lane }: Track): number => (lanes[lane]?.isTrunk ? 0 : 1);
  tracks.sort((a, b) => rank(a) - rank(b) || a.start - b.start);
  const ends: number[] = [];
  for (const track of tracks) {
    const free = tracks.length > MAX_OWN_ROWS ? ends.findIndex((end) => end < track.start) : -1;
    const row = free < 0 ? ends.length : free;
    ends[row] = track.labelEnd + 2 * CURVE + 8;
    track.y = (row + 0.75) * ROW_HEIGHT;
  }
  return (ends.length + 0.2) * ROW_HEIGHT;
}

/** The first index at which a test holds, in a list where it holds from there on. */
export function firstIndex<T>(values: readonly T[], holds: (value: T) => boolean): number {
  return bisect(0, values.length, (at) => !holds(values[at] as T));
}
