import { readCommit } from "../../git/commits.js";
import type { MergedText } from "../../git/merge-file.js";
import type { Repository } from "../../git/repository.js";
import { openLog, type Log } from "../../log/log.js";
import { headings } from "../../markdown/outline.js";
import { Clock } from "../../threads/clock.js";
import { groupBy } from "../../support/lists.js";
import { conflictsIn } from "../conflicts.js";
import type { RenderedRange } from "../markers.js";
import { TextFile } from "../text-file.js";
import { closedBlocks, type AddedBlock } from "./added.js";
import { dayIn, isStateSnapshot, placeForBlock } from "./place.js";

/** The day in a State Snapshot's heading, and the time of its newest save, or 0. */
interface Age {
  day: string;
  time: number;
}

const newestFirst = (a: Age, b: Age): number =>
  a.day === b.day ? b.time - a.time : a.day < b.day ? 1 : -1;

class Ages {
  private log: Log | undefined;

  constructor(private readonly repo: Repository) {}

  async of(heading: string, block: RenderedRange | undefined): Promise<Age> {
    return { day: dayIn(heading) ?? "", time: block ? await this.timeOf(block) : 0 };
  }

  /** A block of the first release has no time, so its newest save or its commit stands in. */
  private async timeOf({ fields, ids: [newest = ""] }: RenderedRange): Promise<number> {
    if (fields.at) return Number(fields.at) || 0;
    const log = (this.log ??= await openLog(this.repo));
    const entry = await log.get(newest);
    if (entry) return new Clock(log).instantOf(entry);
    const commit = /^[\da-f]+$/.test(fields.head ?? "")
      ? await readCommit(this.repo, fields.head ?? "")
      : undefined;
    return (commit?.committed ?? 0) * 1000;
  }
}

/** Puts each block above the first State Snapshot that is no newer. */
export async function withBlocksInOrder(
  repo: Repository,
  { content, conflicted }: MergedText,
  blocks: readonly AddedBlock[],
): Promise<Buffer> {
  const target = new TextFile(content);
  const ages = new Ages(repo);
  const dated: (Age & { block: AddedBlock })[] = [];
  for (const block of blocks) {
    const heading = block.file.view.slice(block.start, block.start + 80);
    dated.push({ ...(await ages.of(heading, block)), block });
  }
  const places = await placesFor(target, dated.sort(newestFirst), ages);
  // A block inside a conflict would be lost with the side that the user gives up.
  const conflicts = conflicted ? conflictsIn(target.view) : [];
  const groups = groupBy(dated.entries(), ([nth]) => {
    const at = places[nth] ?? target.view.length;
    return conflicts.find(({ start, end }) => start < at && at < end)?.start ?? at;
  });
  return target.splice(
    Array.from(groups, ([at, group]) => {
      const pieces = group.flatMap(([, { block }]) => ["\n", linesFor(target, block)]);
      return target.insertion(at, pieces.slice(1));
    }),
  );
}

/** An offset for each age, which are newest first. It reads only as far as the oldest needs. */
async function placesFor(target: TextFile, wanted: readonly Age[], ages: Ages): Promise<number[]> {
  const { view } = target;
  const { at: top } = placeForBlock(view);
  const blocks = new Map(closedBlocks(target).map((block) => [block.start, block]));
  const places: number[] = [];
  for (const heading of headings(view)) {
    if (heading.start < top || heading.depth > 2) continue;
    const age = isStateSnapshot(heading)
      ? await ages.of(heading.text, blocks.get(heading.start))
      : { day: "", time: 0 };
    for (const next of wanted.slice(places.length)) {
      if (newestFirst(next, age) <= 0) places.push(heading.start);
    }
    if (places.length === wanted.length) break;
  }
  return places;
}

/** A block's own bytes, in whole lines that end as the target's do. */
function linesFor({ lineEnd }: TextFile, { file, start, end }: AddedBlock): Buffer {
  const lines = file
    .excerpt(start, end)
    .toString("latin1")
    .replace(/[^\r\n]$/, "$&\n");
  return Buffer.from(
    file.lineEnd === lineEnd ? lines : lines.replace(/\r\n?|\n/g, lineEnd),
    "latin1",
  );
}
