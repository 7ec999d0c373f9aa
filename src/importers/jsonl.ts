import { basename } from "node:path";
import { crc32 } from "node:zlib";
import { inferTitle } from "../entry/describe.js";
import { describeResponse, parseInput, responseIn } from "../entry/input.js";
import { completeEntry, listedTime } from "../entry/record.js";
import type { Entry, EntryInput } from "../entry/schema.js";
import { toCommitDraft, type NewRecord } from "../log/stored.js";
import { UserError } from "../support/errors.js";
import { defined, isObject, parseJson } from "../support/json.js";
import { localTimestamp, parseTimestamp } from "../support/time.js";
import { heldIds, storable, toTaken } from "./candidate.js";
import { importedId } from "./identity.js";
import { LineFile, type Line } from "./line-file.js";
import type { Candidate, Caveat, Job, Plan, Source } from "./plan.js";
import { readRange } from "./source.js";

const UNDATED: Caveat = {
  phrase: "had no date, so the time of this import stands in",
  hint: "add 'createdAt' or pass --date to keep the true one",
};
const RESPONSE_LEFT_BEHIND: Caveat = {
  phrase: "came without the response, which 'log --json' does not print",
  hint: "'git checkpoint export' carries responses",
};

interface Parsed extends NewRecord<Entry> {
  input: EntryInput;
}

/** Checks every line, and keeps only where each is. A line is read again when it is written. */
export async function planJsonl(job: Job, source: Source): Promise<Plan> {
  const reader = new EntryLines(job, source);
  const byId = new Map<string, { number: number; again: () => Parsed }>();
  const candidates: Candidate[] = [];
  const pulled: string[] = [];
  const order = new LineOrder();
  for (const line of reader.file.lines()) {
    const parsed = reader.check(line);
    if (!parsed) continue;
    const { id } = parsed.record;
    const again = reader.bookmark(line, id);
    const earlier = byId.get(id);
    if (
      earlier &&
      parsed.input.id &&
      canonical(earlier.again().input) !== canonical(parsed.input)
    ) {
      const where = reader.labelOf(line.number);
      throw new UserError(`${where} has the id of line ${earlier.number} and other content`, {
        hint: "remove one line, or its id",
      });
    }
    byId.set(id, { number: line.number, again });
    if (parsed.input.sharedBy) pulled.push(id);
    order.see(parsed);
    const taken = toTaken(parsed.record, line.number);
    candidates.push({ id, taken, caveat: caveatOf(parsed, job), draft: drafting(again) });
  }
  if (order.isNewestFirst()) candidates.reverse();
  // A local copy would hide the pulled one, and with it its author's later corrections.
  const held = await heldIds(job, pulled);
  const wanted = candidates.filter(({ id }) => !held.has(id));
  const present = candidates.length - wanted.length;
  return { format: "jsonl", candidates: wanted, present, passedOver: [] };
}

// Made out here, so that the closure does not keep a parsed line alive.
const drafting = (again: () => Parsed) => () => toCommitDraft(again());

function caveatOf({ input, response }: Parsed, { options }: Job): Caveat | undefined {
  if (input.createdAt === undefined && !options.date) return UNDATED;
  return input.responseInfo && !response ? RESPONSE_LEFT_BEHIND : undefined;
}

class EntryLines {
  readonly file: LineFile;
  private readonly undatedTime: string;

  constructor(
    private readonly job: Job,
    private readonly source: Source,
  ) {
    this.file = new LineFile(source);
    this.undatedTime = localTimestamp(job.options.date ?? new Date());
  }

  labelOf(number: number): string {
    return `line ${number} of ${this.source.label}`;
  }

  /** Undefined for a blank line. Throws for one that could not be stored and read back. */
  check({ bytes, number }: Line): Parsed | undefined {
    const text = this.file.decode(bytes);
    if (text === "") return undefined;
    const label = this.labelOf(number);
    if (/^(\{$|\[)/.test(text)) {
      throw new UserError(`${label} starts a JSON list or a spread-out object`, {
        hint: `put each entry on one line, as "jq -c '[.] | flatten[]'" does`,
      });
    }
    const value = parseJson(text, label);
    const input = parseInput(value, label);
    return storable(label, () => this.complete(input, value));
  }

  bookmark({ number, start, bytes }: Line, id: string): () => Parsed {
    const [length, checksum] = [bytes.length, crc32(bytes)];
    return () => {
      const again = readRange(this.source, start, length);
      if (crc32(again) !== checksum) {
        throw new UserError(`${this.labelOf(number)} changed during the import`, {
          hint: "run the import again to finish it",
        });
      }
      return this.complete(parseInput(JSON.parse(this.file.decode(again)), ""), undefined, id);
    };
  }

  private complete(input: EntryInput, written: unknown, knownId?: string): Parsed {
    const { repo, options } = this.job;
    const author = input.author ? { name: "", email: "", ...input.author } : repo.author();
    const response = responseIn(input);
    const dateInferred =
      input.createdAt === undefined && !options.date ? "the time of the import" : undefined;
    const imported = defined({ format: "jsonl", source: this.source.origin, dateInferred });
    const entry = completeEntry(
      defined({
        ...input,
        id: knownId ?? input.id ?? importedId("jsonl", author, contentOf(written)),
        createdAt: input.createdAt ?? this.undatedTime,
        author,
        // A teammate's entry must not be pushed again as the user's own.
        private: input.sharedBy ? true : (options.private ?? input.private),
        responseInfo: response && describeResponse(response),
        imported: input.imported ?? (isPrinted(input) && !input.sharedBy ? undefined : imported),
      }),
    );
    if (entry.title.trim() !== "") return { record: entry, response, input };
    const title = inferTitle(entry.git, basename(repo.root));
    return { record: { ...entry, title, titleInferred: true }, response, input };
  }
}

/** A whole entry as `--json` printed it, which is stored as it is. */
function isPrinted({ format, id, createdAt }: EntryInput): boolean {
  return format !== undefined && id !== undefined && createdAt !== undefined;
}

/** One instant is one date, but a local time must give the same id in every zone. */
function contentOf(written: unknown): string {
  const { createdAt, ...rest } = written as EntryInput;
  const isInstant = /:\d\d.*(?:Z|[+-][\d:]+)$/i.test(createdAt ?? "");
  const time = isInstant ? parseTimestamp(createdAt ?? "")?.getTime() : createdAt;
  return canonical({ ...rest, createdAt: time }).normalize("NFC");
}

/** JSON that does not depend on the order of keys, or on a null for a missing value. */
function canonical(value: unknown): string {
  return JSON.stringify(value, (_, item: unknown) => {
    if (!isObject(item)) return item;
    const given = Object.entries(item).filter(([, member]) => member !== null);
    return Object.fromEntries(given.sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}

/** Entries of one second list by position, and `log --json` prints the newest first. */
class LineOrder {
  private first: Entry | undefined;
  private previous: number | undefined;
  private rises = false;
  private falls = false;
  private allPrinted = true;

  see({ record, input }: Parsed): void {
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
