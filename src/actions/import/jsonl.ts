import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { inferTitle } from "../../entry/describe.js";
import { describeResponse, parseInput, responseIn } from "../../entry/input.js";
import { completeEntry, listedTime } from "../../entry/record.js";
import type { Entry, EntryInput } from "../../entry/schema.js";
import type { NewRecord } from "../../log/stored.js";
import { UserError } from "../../support/errors.js";
import { defined, isObject, parseJson } from "../../support/json.js";
import { localTimestamp, parseTimestamp } from "../../support/time.js";
import { about, heldIds, toCandidate } from "./candidate.js";
import { importedId } from "../../formats/notes/identity.js";
import { linesOf } from "./line-file.js";
import type { Candidate, Caveat, Job, Plan, Source } from "./plan.js";
import { Spool } from "./spool.js";

const UNDATED: Caveat = {
  phrase: "had no date, so the time of this import stands in",
  hint: "add 'createdAt' or pass --date to keep the true one",
};
const RESPONSE_LEFT_BEHIND: Caveat = {
  phrase: "came without the response, which 'log --json' does not print",
  hint: "'git checkpoint export' carries responses",
};

/** Checks every line before any is written. */
export async function planJsonl(job: Job, source: Source): Promise<Plan> {
  const spool = new Spool(job.workspace);
  const keep = spool.keep.bind(spool);
  const standInTime = localTimestamp(job.options.date ?? new Date());
  const byOwnId = new Map<string, Candidate>();
  const candidates: Candidate[] = [];
  const pulled: string[] = [];
  const order = new LineOrder();
  for (const [line, text] of linesOf(source, job.repo.reporter)) {
    if (text === "") continue;
    const label = `line ${line} of ${source.label}`;
    const written = parseLine(text, label);
    const input = parseInput(written, label);
    const added = about(label, () => toRecord(job, source, input, written, standInTime));
    const candidate = about(label, () => toCandidate(added, line, keep));
    if (input.createdAt === undefined && !job.options.date) candidate.caveat = UNDATED;
    else if (input.responseInfo && !added.response) candidate.caveat = RESPONSE_LEFT_BEHIND;
    const earlier = byOwnId.get(candidate.id);
    if (earlier && !isDeepStrictEqual(await earlier.draft(), await candidate.draft())) {
      throw new UserError(`${label} has the id of line ${earlier.taken?.line} and other content`, {
        hint: "remove one line, or its id",
      });
    }
    if (input.id) byOwnId.set(input.id, candidate);
    if (input.sharedBy) pulled.push(candidate.id);
    order.see(added.record, input);
    candidates.push(candidate);
  }
  if (order.isNewestFirst()) candidates.reverse();
  // A local copy would hide the pulled one, and with it its author's later corrections.
  const held = await heldIds(job, pulled);
  const wanted = candidates.filter(({ id }) => !held.has(id));
  const present = candidates.length - wanted.length;
  return { format: "jsonl", candidates: wanted, present, passedOver: [] };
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
  const entry = completeEntry(
    defined({
      ...input,
      id: input.id ?? importedId("jsonl", author, contentOf(written)),
      createdAt: input.createdAt ?? standInTime,
      author,
      // A teammate's entry must not be pushed again as the user's own.
      private: input.sharedBy ? true : (options.private ?? input.private),
      responseInfo: response && describeResponse(response),
      imported: input.imported ?? (isPrinted(input) && !input.sharedBy ? undefined : imported),
    }),
  );
  if (entry.title.trim() !== "") return { record: entry, response };
  const title = inferTitle(entry.git, basename(repo.root));
  return { record: { ...entry, title, titleInferred: true }, response };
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
