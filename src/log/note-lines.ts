import { groupBy } from "../support/lists.js";
import { Spool } from "../support/spool.js";
import type { Workspace } from "../support/workspace.js";

/** A commit, a line of its note, and two numbers that order the lines. */
export type NoteLine = [commit: string, line: string, time: number, sequence: number];

interface Shard {
  pieces: number[];
  recent: Buffer;
  used: number;
}

const PIECE_BYTES = 16_384;

/**
 * Gathers the lines of every note, in any order. They wait on disk, by the start of their commit's
 * hash, so that a 256th of them is in memory at a time.
 */
export class NoteLines {
  private readonly spool: Spool;
  private readonly shards = new Map<string, Shard>();

  constructor(workspace: Workspace) {
    this.spool = new Spool(workspace);
  }

  add(line: NoteLine): void {
    const name = line[0].slice(0, 2);
    const shard = this.shards.get(name) ?? {
      pieces: [],
      recent: Buffer.alloc(PIECE_BYTES),
      used: 0,
    };
    this.shards.set(name, shard);
    // A line's title is cut to 200 characters, so it always fits in a piece.
    const text = `${JSON.stringify(line)},`;
    if (shard.used + Buffer.byteLength(text) > PIECE_BYTES) {
      shard.pieces.push(this.spool.add(shard.recent.subarray(0, shard.used)));
      shard.used = 0;
    }
    shard.used += shard.recent.write(text, shard.used);
  }

  /** Each commit with its note, oldest line first. */
  *notes(): Generator<[commit: string, note: string]> {
    for (const { pieces, recent, used } of this.shards.values()) {
      const parts = [...pieces.map((piece) => this.spool.read(piece)), recent.subarray(0, used)];
      const lines = parts.flatMap(
        (part) => JSON.parse(`[${part.toString().slice(0, -1)}]`) as NoteLine[],
      );
      lines.sort((a, b) => a[2] - b[2] || a[3] - b[3]);
      for (const [commit, group] of groupBy(lines, ([at]) => at))
        yield [commit, group.map(([, line]) => line).join("")];
    }
  }
}
