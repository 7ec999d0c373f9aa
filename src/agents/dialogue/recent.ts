import type { Tokens } from "./types.js";
import { addGrowth, combine, NO_USAGE, toTokens, type Usage } from "./values.js";

/**
 * How much of a session stays within reach of a rewind, in characters. Tools' output counts
 * for little, and thinking not at all. The bound keeps memory flat however long the file is.
 */
export const REACH = 1_000_000;
/** What a record weighs before its text. */
export const RECORD_WEIGHT = 40;

/** A map that holds at least the latest `REACH` of what was put in it, and at most twice that. */
export class Recent<Value> {
  private newer = new Map<string, Value>();
  private older = new Map<string, Value>();
  private weight = 0;

  get(key: string): Value | undefined {
    return this.newer.get(key) ?? this.older.get(key);
  }

  set(key: string, value: Value, weight = 0): void {
    if (this.weight > REACH) {
      [this.older, this.newer, this.weight] = [this.newer, new Map<string, Value>(), 0];
    }
    this.newer.set(key, value);
    this.weight += Math.max(RECORD_WEIGHT, key.length) + weight;
  }
}

/** Adds up the usage of messages that are written several times, each time with their counts so far. */
export class UsageByMessage {
  private readonly counted = new Recent<Usage>();
  private sum = NO_USAGE;

  add(id: string | undefined, usage: Usage): void {
    const before = (id === undefined ? undefined : this.counted.get(id)) ?? NO_USAGE;
    this.sum = addGrowth(this.sum, before, usage);
    if (id !== undefined) this.counted.set(id, combine(before, usage, Math.max));
  }

  tokens(): Tokens | undefined {
    return toTokens(this.sum);
  }
}
