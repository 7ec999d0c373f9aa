import { embeddedSize } from "./html.js";
import type { Shown } from "./shown.js";

// The page stays under 5 MB. Its parts get room in this order, each until the total reaches its
// mark. What is left over is for the script, the style and the rest of each lane.
const MARKS = { titles: 2_200_000, merges: 2_500_000, items: 3_900_000, details: 4_500_000 };

/** Counts the bytes of the page's data. */
export class Room {
  private used = 0;

  constructor(private readonly shown: Shown) {}

  /** The values for as many sources as fit, from the first. The rest are never redacted or made. */
  fill<Source, Value>(
    part: keyof typeof MARKS,
    sources: readonly Source[],
    make: (source: Source) => Value,
  ): Value[] {
    const values: Value[] = [];
    for (const source of sources) {
      const value = make(source);
      const size = embeddedSize(value) + 1;
      if (this.used + size + this.shown.nameBytes > MARKS[part]) break;
      this.used += size;
      values.push(value);
    }
    return values;
  }
}
