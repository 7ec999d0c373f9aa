import { ByteList } from "../../support/byte-list.js";
import { newestFirst, type Ordered, type Row } from "./row.js";

/** What it takes to read packed rows. */
export interface RowsShape {
  rows: number;
  rowBytes: number;
  /** The refs that the rows come from. */
  refs: string[];
}

const FIELD = { time: 0, created: 8, sequence: 16, size: 20, ref: 24, commit: 26 };

export function unpackRow(bytes: Buffer, at: number, { rowBytes, refs }: RowsShape): Row {
  const start = at * rowBytes;
  return {
    time: bytes.readDoubleLE(start + FIELD.time),
    created: bytes.readDoubleLE(start + FIELD.created),
    sequence: bytes.readUInt32LE(start + FIELD.sequence),
    size: bytes.readUInt32LE(start + FIELD.size),
    ref: refs[bytes.readUInt16LE(start + FIELD.ref)] ?? "",
    commit: bytes.toString("hex", start + FIELD.commit, start + rowBytes),
  };
}

/** Rows as the index stores them, which takes a quarter of the memory of objects. */
export class PackedRows {
  shape: RowsShape = { rows: 0, rowBytes: 0, refs: [] };
  private readonly list = new ByteList();

  get bytes(): Buffer {
    return this.list.bytes;
  }

  add({ time, created, sequence, size, ref, commit }: Row): void {
    const { shape, list } = this;
    if (!shape.refs.includes(ref)) shape.refs.push(ref);
    shape.rows++;
    shape.rowBytes = FIELD.commit + commit.length / 2;
    const bytes = list.grow(shape.rowBytes);
    bytes.writeDoubleLE(time, FIELD.time);
    bytes.writeDoubleLE(created, FIELD.created);
    bytes.writeUInt32LE(sequence, FIELD.sequence);
    bytes.writeUInt32LE(size, FIELD.size);
    bytes.writeUInt16LE(shape.refs.indexOf(ref), FIELD.ref);
    bytes.write(commit, FIELD.commit, "hex");
  }

  addPacked(bytes: Buffer, shape: RowsShape): void {
    for (let at = 0; at < shape.rows; at++) this.add(unpackRow(bytes, at, shape));
  }

  /** A copy with the newest first, and the place that each row has in it. */
  sorted(): { bytes: Buffer; places: Uint32Array } {
    const { bytes, shape } = this;
    const { rows, rowBytes, refs } = shape;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const ordered = (at: number): Ordered => ({
      time: view.getFloat64(at * rowBytes + FIELD.time, true),
      sequence: view.getUint32(at * rowBytes + FIELD.sequence, true),
      ref: refs[view.getUint16(at * rowBytes + FIELD.ref, true)] ?? "",
    });
    const order = Array.from({ length: rows }, (_, at) => at);
    order.sort((a, b) => newestFirst(ordered(a), ordered(b)));
    const [copy, places] = [Buffer.allocUnsafe(bytes.length), new Uint32Array(rows)];
    order.forEach((at, place) => {
      bytes.copy(copy, place * rowBytes, at * rowBytes, (at + 1) * rowBytes);
      places[at] = place;
    });
    return { bytes: copy, places };
  }

  clear(): void {
    this.list.clear();
    this.shape = { rows: 0, rowBytes: 0, refs: [] };
  }
}
