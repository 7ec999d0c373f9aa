import { hashKey, MAX_ROWS, newestFirst, type Row, type Segment } from "./segment.js";

export interface KeyFilter {
  /** A record must have all of these. */
  keys?: readonly string[];
  /** And, when this is given, at least one of these. */
  anyOf?: readonly string[];
}

/** The rows that may match, newest first, found lazily. The filter needs at least one key. */
export function* findRows(
  segments: readonly Segment[],
  filter: KeyFilter,
): Generator<Row, undefined> {
  const all = (filter.keys ?? []).map(hashKey);
  const any = filter.anyOf?.map(hashKey);
  const cursors = segments.flatMap((segment) => {
    const shortest = shortestPostings(segment, all, any);
    if (!shortest) return [];
    const rest = matchingRows(segment, shortest, all, any);
    const head = rest.next().value;
    return head ? [{ head, rest }] : [];
  });
  while (cursors.length > 0) {
    const first = cursors.reduce((a, b) => (newestFirst(a.head, b.head) <= 0 ? a : b));
    yield first.head;
    const head = first.rest.next().value;
    if (head) first.head = head;
    else cursors.splice(cursors.indexOf(first), 1);
  }
}

interface Shortlist {
  postings: Float64Array;
  /** Whether these already satisfy `anyOf`. */
  fromAny: boolean;
}

function shortestPostings(segment: Segment, all: number[], any?: number[]): Shortlist | null {
  let shortest: Float64Array | null = null;
  for (const hash of all) {
    const postings = segment.postingsOf(hash);
    if (!postings) return null;
    if (!shortest || postings.length < shortest.length) shortest = postings;
  }
  if (!any) return shortest && { postings: shortest, fromAny: false };
  const lists = any.map((hash) => segment.postingsOf(hash)).filter((list) => list !== null);
  const total = lists.reduce((sum, list) => sum + list.length, 0);
  if (total === 0) return null;
  if (shortest && shortest.length * any.length < total)
    return { postings: shortest, fromAny: false };
  const rows = new Set(lists.flatMap((list) => Array.from(list, (posting) => posting % MAX_ROWS)));
  return { postings: Float64Array.from(rows).sort(), fromAny: true };
}

function* matchingRows(
  segment: Segment,
  { postings, fromAny }: Shortlist,
  all: number[],
  any?: number[],
): Generator<Row, undefined> {
  for (const posting of postings) {
    const at = posting % MAX_ROWS;
    if (!all.every((hash) => segment.hasKey(at, hash))) continue;
    if (!any || fromAny || any.some((hash) => segment.hasKey(at, hash))) yield segment.row(at);
  }
}

export function hasKeys(keys: readonly string[], { keys: all = [], anyOf }: KeyFilter): boolean {
  const has = (wanted: string): boolean => keys.includes(wanted);
  return all.every(has) && (anyOf?.some(has) ?? true);
}
