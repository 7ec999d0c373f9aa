import type { Pages } from "./pages.js";
import type { SegmentFile } from "./segment-file.js";

/** An immutable part of the index. Its shape is in the manifest, and says where things are. */
export interface Segment<Shape> {
  readonly shape: Shape;
  readonly pages: Pages;
  /** Undefined for one that is only in memory. */
  readonly file?: SegmentFile;
}

/** A segment's bytes before they are kept. They are good until their builder is used again. */
export interface Built<Shape> {
  shape: Shape;
  parts: Buffer[];
}

/** Gathers rows for one segment after another. */
export interface Builder<Shape> {
  /** The share of a full segment that it holds. */
  readonly fullness: number;
  fullnessOf(shape: Shape): number;
  /** Takes in all the rows of an earlier segment. */
  absorb(segment: Segment<Shape>): void;
  /** Leaves it empty. */
  build(): Built<Shape>;
}

// Below this, rewriting a segment costs less than having one more.
const TINY = 1 / 8192;

/**
 * Moves the last segments into a builder, from the first that is no larger than all after it. So
 * there are few segments, and each row is rewritten seldom.
 */
export function absorbSmall<Shape>(
  builder: Builder<Shape>,
  segments: Segment<Shape>[],
  maxFullness: number,
): void {
  let from = segments.length;
  for (let at = from - 1, later = builder.fullness; at >= 0; at--) {
    const own = builder.fullnessOf((segments[at] as Segment<Shape>).shape);
    if (own + later > maxFullness) break;
    if (own <= Math.max(later, TINY)) from = at;
    later += own;
  }
  for (const segment of segments.splice(from)) builder.absorb(segment);
}
