import type { Repository } from "../../git/repository.js";
import { unique } from "../../support/lists.js";
import { hashKey, type Row } from "./row.js";
import { absorbSmall, type Builder, type Segment } from "./segment.js";
import { inMemory, storeSegment, type SegmentKind, type Segments } from "./store.js";
import { TableBuilder } from "./table.js";
import { TextBuilder } from "./text.js";

// A hook merges only what takes a few milliseconds: 2,048 rows of a table, or 512 KiB of text.
const MAX_FULLNESS_IN_HOOK = { tables: 1 / 64, entryTexts: 1 / 16, amendmentTexts: 1 / 16 };

/** Adds rows, in any order, to the segments of an index. It holds at most one of each kind. */
export class SegmentWriter {
  private readonly segments: Segments;
  private readonly builders = {
    tables: new TableBuilder(),
    entryTexts: new TextBuilder(),
    amendmentTexts: new TextBuilder(),
  };

  constructor(
    private readonly repo: Repository,
    { tables, entryTexts, amendmentTexts }: Segments,
    /** Whether the new segments go to files. */
    private readonly stores: boolean,
  ) {
    this.segments = {
      tables: [...tables],
      entryTexts: [...entryTexts],
      amendmentTexts: [...amendmentTexts],
    };
  }

  addKeys(row: Row, keys: readonly string[]): void {
    const { tables } = this.builders;
    const hashes = unique(keys.map(hashKey));
    if (tables.fullness + tables.fullnessOf({ rows: 1, postings: hashes.length }) > 1)
      this.close("tables");
    tables.add(row, hashes);
  }

  addText(kind: Exclude<SegmentKind, "tables">, row: Row, text: string): void {
    this.builders[kind].add(row, text);
    if (this.builders[kind].fullness >= 1) this.close(kind);
  }

  finish(): Segments {
    for (const kind of Object.keys(this.builders) as SegmentKind[]) this.close(kind);
    return this.segments;
  }

  private close(kind: SegmentKind): void {
    const builder: Builder<unknown> = this.builders[kind];
    const segments: Segment<unknown>[] = this.segments[kind];
    if (builder.fullness === 0) return;
    if (!this.stores) return void segments.push(inMemory(builder.build()));
    absorbSmall(builder, segments, this.repo.inHook ? MAX_FULLNESS_IN_HOOK[kind] : 1);
    segments.push(storeSegment(this.repo, kind, builder.build()));
  }
}
