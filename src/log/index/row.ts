/** One record, as the index knows it. */
export interface Row {
  /** What lists sort by. */
  time: number;
  created: number;
  /** Rises with the position in a log, and breaks ties in time. */
  sequence: number;
  /** The ref that holds it. */
  ref: string;
  commit: string;
  /** The bytes of the record, so that a reader can take few large ones at a time. */
  size: number;
}

export type Ordered = Pick<Row, "time" | "sequence" | "ref">;

export function newestFirst(a: Ordered, b: Ordered): number {
  return b.time - a.time || (a.ref === b.ref ? b.sequence - a.sequence : a.ref < b.ref ? -1 : 1);
}

/** 36 bits. Collisions are harmless: whatever the index finds is checked against the record itself. */
export function hashKey(key: string): number {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let at = 0; at < key.length; at++) {
    low = Math.imul(low ^ key.charCodeAt(at), 0x01000193);
    high = Math.imul(high ^ (low >>> 7), 0x85ebca6b);
  }
  return (high >>> 28) * 2 ** 32 + (low >>> 0);
}
