import { basename } from "node:path";
import { isBare } from "../../entry/describe.js";
import { createdTime, listedTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { projectName } from "../../git/worktrees.js";
import type { Log } from "../../log/log.js";
import { stringify } from "../../markdown/processor.js";
import { chunksOf } from "../../support/lists.js";
import { localMinute } from "../../support/time.js";
import { markBlock, type Piece } from "../markers.js";
import { lastOf, wasSaved } from "../pending.js";
import { withRetiredMarked } from "../retired.js";
import type { Edit, TextFile } from "../text-file.js";
import { entryNodes } from "./entry.js";
import { endsWithResponse, responsePieces } from "./response.js";
import { timeInHeading, type Slot } from "./slots.js";

/** Commits, hooks' saves of bare git state, and other formats' notes would bury people's saves. */
export function belongsInSnapshot(entry: Entry): boolean {
  if (!wasSaved(entry) && entry.imported?.format !== "snapshot") return false;
  return entry.kind === "snapshot" && !(entry.automatic && isBare(entry));
}

/** Tells whether an entry was imported from this file, or from a copy of it. */
export function importedFrom(file: TextFile, source: string): (entry: Entry) => boolean {
  let text: string | undefined;
  return ({ imported }) => {
    if (!file.exists || imported?.format !== "snapshot") return false;
    if (imported.source === source) return true;
    text ??= file.decode().replace(/\r\n?/g, "\n");
    return !!imported.text && text.includes(imported.text.trim());
  };
}

const secondsOf = (entry: Entry): number => Math.floor(listedTime(entry) / 1000);
const digestOf = (entry: Entry): string | undefined => entry.responseInfo?.sha256.slice(0, 16);

/** The nearest entry below that holds a response in full. */
interface Captured {
  time(): string | undefined;
  holds(entry: Entry, response: Buffer): boolean;
}

function capturedIn(file: TextFile, { start, end, range }: Slot): Captured | undefined {
  const time = (): string | undefined => timeInHeading(file.view.slice(start, start + 80));
  if (!range)
    return { time, holds: (_, bytes) => endsWithResponse(file.decode(start, end), bytes) };
  const { response } = range.fields;
  if (!response) return undefined;
  return { time, holds: (entry) => range.closed && digestOf(entry) === response };
}

/** Insertions that put entries, given newest first, each above the first one that is no newer. */
export async function planInsertions(
  log: Log,
  file: TextFile,
  slots: readonly Slot[],
  entries: readonly Entry[],
): Promise<Edit[]> {
  const responses = await readResponses(log, entries);
  const project = projectName(log.repo) ?? basename(log.repo.root);
  let above = 0;
  const marked = await withRetiredMarked(log, entries);
  const placed = entries.map((entry, at) => {
    while (isNewer(log, slots[above], entry)) above++;
    return { entry, above, shown: marked[at] ?? entry };
  });
  const blocks = new Map<number, Piece[][]>();
  let captured: Captured | undefined;
  let passed = slots.length;
  for (const { entry, above: index, shown } of placed.reverse()) {
    while (passed > index) captured = capturedIn(file, slots[--passed] as Slot) ?? captured;
    const response = responses.get(entry);
    const since = response && captured?.holds(entry, response) ? captured.time() : undefined;
    const inFull = since === undefined ? response : undefined;
    const block = toBlock(shown, project, inFull ?? absence(entry, since));
    if (!blocks.has(index)) blocks.set(index, []);
    blocks.get(index)?.push(block);
    if (inFull) {
      const time = (): string => localMinute(new Date(createdTime(entry)));
      captured = { time, holds: (other) => digestOf(other) === digestOf(entry) };
    }
  }
  return [...blocks].reverse().map(([index, oldestFirst]) => {
    const at = index === 0 ? file.top : (slots[index]?.start ?? file.view.length);
    const pieces = oldestFirst.reverse().flatMap((block, nth) => (nth ? ["\n", ...block] : block));
    return file.insertion(at, pieces);
  });
}

/** Within one second, the order of the log decides. */
function isNewer(log: Log, slot: Slot | undefined, entry: Entry): boolean {
  const time = secondsOf(entry) * 1000;
  if (slot?.time !== time) return !!slot && slot.time > time;
  const positionOf = (ids: string[] = []): number => lastOf(log, ids)?.sequence ?? -1;
  return positionOf(slot.range?.ids) > positionOf([entry.id]);
}

async function readResponses(log: Log, entries: readonly Entry[]): Promise<Map<Entry, Buffer>> {
  const responses = new Map<Entry, Buffer>();
  const answered = entries.filter((entry) => entry.responseInfo?.bytes);
  for (const batch of chunksOf(answered, 256)) {
    await Promise.all(
      batch.map(async (entry) => {
        const response = await log.response(entry);
        if (response) responses.set(entry, response);
      }),
    );
  }
  return responses;
}

/** The line that stands in for a response. */
function absence(entry: Entry, capturedAt: string | undefined): string {
  if (capturedAt) return `No new substantive response since the snapshot at ${capturedAt}.`;
  return entry.responseInfo?.bytes
    ? "The response of this checkpoint is unavailable."
    : "No response was saved with this checkpoint.";
}

function toBlock(entry: Entry, project: string, response: Buffer | string): Piece[] {
  const isFull = typeof response !== "string";
  const fields = {
    ids: entry.id,
    at: String(secondsOf(entry)),
    response: isFull ? digestOf(entry)?.replace(/\W/g, "") : undefined,
  };
  return markBlock("snapshot", fields, [
    `${stringify(entryNodes(entry, project))}\n`,
    ...(isFull ? responsePieces(response) : [`${response}\n`]),
    "\n---\n",
  ]);
}
