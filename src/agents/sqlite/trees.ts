import { bisect } from "../../support/lists.js";
import { Cell, varintAt } from "./cell.js";
import { damaged, type Pages } from "./pages.js";

const TYPES = { table: { inner: 5, leaf: 13 }, index: { inner: 2, leaf: 10 } };

/** SQLite's own limit. */
const MAX_DEPTH = 20;

/** One page of a table's or an index's B-tree. */
class Node {
  readonly isLeaf: boolean;
  readonly count: number;
  private readonly page: Buffer;
  private readonly header: number;

  constructor(
    private readonly pages: Pages,
    number: number,
    private readonly kind: keyof typeof TYPES,
  ) {
    this.page = pages.read(number);
    this.header = number === 1 ? 100 : 0;
    const type = this.page.readUInt8(this.header);
    this.isLeaf = type === TYPES[kind].leaf;
    if (!this.isLeaf && type !== TYPES[kind].inner) throw damaged();
    this.count = this.page.readUInt16BE(this.header + 3);
  }

  /** The page that holds what comes before a cell, or after the last. */
  child(at: number): number {
    return this.page.readUInt32BE(at === this.count ? this.header + 8 : this.offset(at));
  }

  rowId(at: number): number {
    const start = this.offset(at);
    return varintAt(this.page, this.isLeaf ? varintAt(this.page, start)[1] : start + 4)[0];
  }

  cell(at: number): Cell {
    const inTable = this.kind === "table";
    const [size, next] = varintAt(this.page, this.offset(at) + (this.isLeaf ? 0 : 4));
    const start = inTable ? varintAt(this.page, next)[1] : next;
    return new Cell(this.pages, this.page, start, size, inTable);
  }

  /** The first cell that is not before what is sought, or `count`. */
  seek(isBefore: (at: number) => boolean): number {
    return bisect(0, this.count, isBefore);
  }

  private offset(at: number): number {
    return this.page.readUInt16BE(this.header + (this.isLeaf ? 8 : 12) + 2 * at);
  }
}

/** A damaged tree may lead back to one of its own pages. */
function visit(seen: Set<number>, page: number, depth: number): void {
  if (seen.has(page) || depth > MAX_DEPTH) throw damaged();
  seen.add(page);
}

export function* allRows(
  pages: Pages,
  root: number,
  seen = new Set<number>(),
  depth = 0,
): Generator<Cell> {
  visit(seen, root, depth);
  const node = new Node(pages, root, "table");
  if (node.isLeaf) for (let at = 0; at < node.count; at++) yield node.cell(at);
  else
    for (let at = 0; at <= node.count; at++) yield* allRows(pages, node.child(at), seen, depth + 1);
}

export function rowWithId(pages: Pages, root: number, rowId: number): Cell {
  for (let page = root, depth = 0; depth <= MAX_DEPTH; depth++) {
    const node = new Node(pages, page, "table");
    const at = node.seek((each) => node.rowId(each) < rowId);
    if (!node.isLeaf) page = node.child(at);
    else if (at < node.count && node.rowId(at) === rowId) return node.cell(at);
  }
  throw damaged();
}

/** The ids of the rows whose first indexed column is a text, in the index's order. */
export function* rowIdsOf(
  pages: Pages,
  root: number,
  text: Buffer,
  seen = new Set<number>(),
  depth = 0,
): Generator<number> {
  visit(seen, root, depth);
  const node = new Node(pages, root, "index");
  // Nulls and numbers sort before texts, and blobs after.
  const order = (cell: Cell): number =>
    cell.isText(0)
      ? cell.bytesOf(0, text.length + 1).compare(text)
      : Buffer.isBuffer(cell.valueOf(0, 0))
        ? 1
        : -1;
  for (let at = node.seek((each) => order(node.cell(each)) < 0); ; at++) {
    if (!node.isLeaf) yield* rowIdsOf(pages, node.child(at), text, seen, depth + 1);
    const cell = at < node.count ? node.cell(at) : undefined;
    if (!cell || order(cell) !== 0) return;
    yield Number(cell.valueOf(cell.count - 1, 0));
  }
}
