export const PAGE = 4096;
const DOUBLES_IN_PAGE = PAGE / 8;
const MAX_KEPT_PAGES = 512;

/** Gives whole pages, from the start of one. It may put them in `spare`. */
export type LoadPages = (start: number, end: number, spare?: Buffer) => Buffer;

/** A segment's bytes, which are fetched as they are needed. */
export class Pages {
  private readonly kept = new Map<number, Float64Array>();

  constructor(
    readonly size: number,
    private readonly load: LoadPages,
  ) {}

  /** The bytes must be aligned for doubles, as any new buffer is. */
  static of(bytes: Buffer): Pages {
    return new Pages(bytes.length, (start, end) => bytes.subarray(start, end));
  }

  /** The bytes as an array of doubles. */
  double(at: number): number {
    return this.page(Math.floor(at / DOUBLES_IN_PAGE))[at % DOUBLES_IN_PAGE] as number;
  }

  /** The first place in a sorted run of doubles whose value is not below `value`. */
  lowerBound(value: number, from: number, to: number): number {
    let [low, high] = [from, to];
    let page: Float64Array | undefined;
    for (let first = 0; low < high;) {
      const middle = (low + high) >>> 1;
      if (!page || middle < first || middle >= first + DOUBLES_IN_PAGE) {
        first = middle - (middle % DOUBLES_IN_PAGE);
        page = this.page(first / DOUBLES_IN_PAGE);
      }
      if ((page[middle - first] as number) < value) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  read(start: number, end: number, spare?: Buffer): Buffer {
    const first = start - (start % PAGE);
    if (end <= first + PAGE) {
      const { buffer, byteOffset } = this.page(first / PAGE);
      return Buffer.from(buffer, byteOffset + start - first, end - start);
    }
    const past = Math.min(Math.ceil(end / PAGE) * PAGE, this.size);
    return this.load(first, past, spare).subarray(start - first, end - first);
  }

  /** A long range, a part at a time. Each part is good until the next is taken. */
  *parts(start = 0, end = this.size): Generator<Buffer> {
    const step = 256 * PAGE;
    const spare = end - start > step ? Buffer.allocUnsafeSlow(step + PAGE) : undefined;
    for (let at = start; at < end; at += step) yield this.read(at, Math.min(at + step, end), spare);
  }

  private page(number: number): Float64Array {
    let page = this.kept.get(number);
    if (page) return page;
    if (this.kept.size === MAX_KEPT_PAGES) this.kept.clear();
    const bytes = this.load(number * PAGE, Math.min((number + 1) * PAGE, this.size));
    page = new Float64Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 3);
    this.kept.set(number, page);
    return page;
  }
}
