import { isDeepStrictEqual } from "node:util";
import { isChatFile } from "../../agents/transcripts/chats.js";
import { IdTable } from "../../entry/id-table.js";
import { parseInput, responseIn } from "../../entry/input.js";
import { listedTime } from "../../entry/record.js";
import { inputSchema, type Entry, type EntryInput } from "../../entry/schema.js";
import { importedId } from "../../formats/notes/identity.js";
import type { NewRecord } from "../../log/stored.js";
import { draftEntry } from "../../record/draft.js";
import { UserError } from "../../support/errors.js";
import { defined, isObject, parseJson, tryParseJson } from "../../support/json.js";
import { counted, countOf, type Counted } from "../../support/lists.js";
import { localTimestamp, parseTimestamp } from "../../support/time.js";
import { about, heldIds, toCandidate } from "./candidate.js";
import { linesOf } from "./line-file.js";
import type { Candidate, Caveat, Job, Plan, Reader, Source } from "./plan.js";
import { isCompressed } from "./source.js";
import { SpooledCandidates } from "./spooled.js";

const UNDATED: Caveat = {
  phrase: "had no date, so the time of this import stands in",
  hint: "add 'createdAt' or pass --date to keep the true one",
};
const RESPONSE_LEFT_BEHIND: Caveat = {
  phrase: "came without the response, which 'log --json' does not print",
  hint: "'git checkpoint export' carries responses",
};

export const jsonlReader: Reader = {
  async recognises(source, head) {
    if (isCompressed(source)) return false;
    const first = tryParseJson(head.split("\n", 1).join(""));
    const names = isObject(first) ? Object.keys(first) : [];
    const isEntry = names.length > 0 && names.every((name) => name in inputSchema.entries);
    // A chat export may be wrapped in `conversations`, which is also a field of an entry.
    if ((isEntry && !names.includes("conversations")) || head.startsWith('{"format":')) return true;
    // Other JSON is taken too, unless it is a chat, so that the user hears what is wrong with it.
    const isJson = /^(?:\[\s*)?\{\s*["}]/.test(head) || /\.(?:jsonl?|ndjson)$/i.test(source.name);
    return isJson && !(await isChatFile(source.path));
  },
  // Any JSON in a project could pass for entries, since every field is optional.
  onlyWhenNamed: true,
  plan: planJsonl,
};

/** Checks every line before any is written. */
async function planJsonl(job: Job, source: Source): Promise<Plan> {
  const spooled = new SpooledCandidates(job.workspace);
  const standInTime = localTimestamp(job.options.date ?? new Date());
  const placeOfOwnId = new IdTable();
  // A local copy would hide a pulled entry, and with it its author's later corrections.
  const held = new IdTable();
  const pulled: string[] = [];
  const lookUpPulled = async (): Promise<void> => {
    for (const id of await heldIds(job, pulled.splice(0))) held.set(id);
  };
  const order = new LineOrder();
  for (const [line, text] of linesOf(source, job.repo.reporter)) {
    if (text === "") continue;
    const label = `line ${line} of ${source.label}`;
    const written = parseLine(text, label);
    const input = parseInput(written, label);
    const added = about(label, () => toRecord(job, source, input, written, standInTime));
    const candidate = about(label, () => toCandidate(added, line));
    if (input.createdAt === undefined && !job.options.date) candidate.caveat = UNDATED;
    else if (input.responseInfo && !added.response) candidate.caveat = RESPONSE_LEFT_BEHIND;
    const earlierPlace = placeOfOwnId.get(candidate.id);
    const earlier = earlierPlace !== undefined && spooled.at(earlierPlace);
    if (earlier && !isDeepStrictEqual(earlier.draft(), candidate.draft())) {
      throw new UserError(`${label} has the id of line ${earlier.taken.line} and other content`, {
        hint: "remove one line, or its id",
      });
    }
    const place = spooled.add(candidate);
    if (input.id) placeOfOwnId.set(input.id, place);
    if (input.sharedBy && pulled.push(candidate.id) === 256) await lookUpPulled();
    order.see(added.record, input);
  }
  await lookUpPulled();
  const candidates = oldestFirst(spooled, order.isNewestFirst(), held);
  const present = spooled.length - candidates.length;
  return { format: "jsonl", candidates, present, passedOver: [] };
}

function oldestFirst(
  spooled: SpooledCandidates,
  isReversed: boolean,
  held: IdTable,
): Counted<Candidate> {
  function* wanted(): Generator<Candidate> {
    for (let at = 0; at < spooled.length; at++) {
      const candidate = spooled.at(isReversed ? spooled.length - 1 - at : at);
      if (!held.has(candidate.id)) yield candidate;
    }
  }
  return counted(held.size === 0 ? spooled.length : countOf(wanted()), wanted);
}

function parseLine(text: string, label: string): unknown {
  if (text !== "{" && !text.startsWith("[")) return parseJson(text, label);
  throw new UserError(`${label} starts a JSON list or a spread-out object`, {
    hint: `put each entry on one line, as "jq -c '[.] | flatten[]'" does`,
  });
}

function toRecord(
  { repo, options }: Job,
  source: Source,
  input: EntryInput,
  written: unknown,
  standInTime: string,
): NewRecord<Entry> {
  const author = input.author ? { name: "", email: "", ...input.author } : repo.author();
  const response = responseIn(input);
  const dateInferred =
    input.createdAt === undefined && !options.date ? "the time of the import" : undefined;
  const imported = defined({ format: "jsonl", source: source.origin, dateInferred });
  const record = draftEntry(
    repo,
    defined({
      ...input,
      id: input.id ?? importedId("jsonl", author, contentOf(written)),
      createdAt: input.createdAt ?? standInTime,
      author,
      // A teammate's entry must not be pushed again as the user's own.
      private: input.sharedBy ? true : (options.private ?? input.private),
      imported: input.imported ?? (isPrinted(input) && !input.sharedBy ? undefined : imported),
    }),
    response,
  );
  return { record, response };
}

/** A whole entry as `--json` printed it, which is stored as it is. */
function isPrinted({ format, id, createdAt }: EntryInput): boolean {
  return format !== undefined && id !== undefined && createdAt !== undefined;
}

/** A time with an offset counts as its instant. A local one counts as typed, in any zone. */
function contentOf(written: unknown): string {
  const { createdAt, ...rest } = written as EntryInput;
  const isInstant = /:\d\d.*(?:Z|[+-][\d:]+)$/i.test(createdAt ?? "");
  const time = isInstant ? parseTimestamp(createdAt ?? "")?.getTime() : createdAt;
  return canonical({ ...rest, createdAt: time }).normalize("NFC");
}

/** JSON that does not depend on the order of keys, or on a null for a missing value. */
function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const names = Object.keys(value)
    .filter((name) => (value[name] ?? null) !== null)
    .sort();
  return `{${names.map((name) => `${JSON.stringify(name)}:${canonical(value[name])}`).join()}}`;
}

/** Entries of one second list by position, and `log --json` prints the newest first. */
class LineOrder {
  private first: Entry | undefined;
  private previous: number | undefined;
  private rises = false;
  private falls = false;
  private allPrinted = true;

  see(record: Entry, input: EntryInput): void {
    const time = listedTime(record);
    // A session is named after its oldest entry.
    const followsFirst = this.first !== undefined && record.sessionId === this.first.id;
    this.rises ||= time > (this.previous ?? time) || followsFirst;
    this.falls ||= time < (this.previous ?? time);
    this.allPrinted &&= isPrinted(input);
    this.first ??= record;
    this.previous = time;
  }

  isNewestFirst(): boolean {
    return !this.rises && (this.falls || this.allPrinted);
  }
}
