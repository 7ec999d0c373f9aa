/** A list that can be gone through any number of times, and need not be in memory. */
export interface Counted<T> extends Iterable<T> {
  readonly length: number;
}

export const counted = <T>(length: number, items: () => Iterator<T>): Counted<T> => ({
  length,
  [Symbol.iterator]: items,
});

export function countOf<T>(
  items: Iterable<T>,
  isCounted: (item: T) => boolean = () => true,
): number {
  let count = 0;
  for (const item of items) if (isCounted(item)) count++;
  return count;
}

export function* chunksOf<T>(items: Iterable<T>, size: number): Generator<T[]> {
  let chunk: T[] = [];
  for (const item of items) {
    if (chunk.push(item) < size) continue;
    yield chunk;
    chunk = [];
  }
  if (chunk.length > 0) yield chunk;
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** The first item of each key. */
export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] {
  return [...groupBy(items, keyOf).values()].map(([first]) => first as T);
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const collected: T[] = [];
  for await (const item of items) collected.push(item);
  return collected;
}

export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The first place from `start` that fails a test, or `end`. Those that pass must come first. */
export function bisect(start: number, end: number, passes: (at: number) => boolean): number {
  let [low, high] = [start, end];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
