import type { Entry } from "../../entry/schema.js";
import { oneLine } from "../../support/text.js";
import { parseTimestamp } from "../../support/time.js";

/** One tag. Those from before version 3.0, and damaged ones, may lack any field. */
export type Savepoint = NonNullable<Entry["savepoint"]> & {
  /** The `#` line. Several are joined by line feeds. */
  content: string;
  project?: string;
};

/** No tag is read past this many characters. */
export const MAX_TAG_LENGTH = 65_536;

/** The tag, with its fields in the order of version 3.2. */
export function renderSavepoint(savepoint: Savepoint): string {
  const fields = {
    protocol_version: savepoint.version,
    category: savepoint.category,
    function: savepoint.function,
    timestamp: savepoint.timestamp,
    project: savepoint.project,
    keywords: savepoint.keywords?.join(", "),
    context: savepoint.context,
    importance: savepoint.importance,
    confidence: savepoint.confidence,
    influence: savepoint.influence,
  };
  const lines = [
    ...Object.entries(fields).flatMap(([key, value]) => (value ? `${key}:${oneLine(value)}` : [])),
    ...savepoint.content.split(/\r\n?|\n/).map((line) => `# ${line}`),
    ...(savepoint.body ? ["", ...savepoint.body.split("\n")] : []),
  ];
  return ["<Savepoint", ...lines.map((line) => `  ${line}`.trimEnd()), "/>"].join("\n");
}

/** `2026-02-23T14:30:00Z` */
export const utcTimestamp = (time: Date): string => time.toISOString().replace(/\.\d+Z$/, "Z");

const WORDED_DATE =
  /^(?:[a-z]+,? )?(?:\d\d? )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?,? (?:\d\d?,? )?\d{4}\b/i;
const HAS_ZONE = /\d:\d\d(?:\.\d+)?(?: ?[ap]m)? ?(?:Z|GMT|UTC|[ECMP][SD]T|[+-]\d\d)/i;

/** The instant that a timestamp names, in UTC unless it says otherwise. Null when it is unclear. */
export function instantOf(timestamp: string | undefined): Date | null {
  if (timestamp === undefined || timestamp.length > 60) return null;
  const plain = timestamp.replace(/[\u2010-\u2015\u2212]/g, "-").replace(/\s+/g, " ");
  if (WORDED_DATE.test(plain)) {
    const time = new Date(plain.replace(" at ", " ") + (HAS_ZONE.test(plain) ? "" : " UTC"));
    return Number.isNaN(time.getTime()) ? null : time;
  }
  const iso = plain
    .replace(/^(\d{4})[/.](\d\d)[/.](\d\d)/, "$1-$2-$3")
    .replace(/ ?(?:UTC|GMT)$/i, "")
    .replace(/^[\d-]{10}$/, "$&T00:00");
  return parseTimestamp(HAS_ZONE.test(iso) ? iso : `${iso}Z`);
}

/** What two copies of one tag have in common, however each was wrapped, cased or encoded. */
export function identityOf({ timestamp, category, content, body }: Savepoint): string {
  const words = `${content} ${body ?? ""}`.trim().split(/\s+/).join(" ");
  const when = instantOf(timestamp)?.getTime() ?? timestamp;
  return JSON.stringify([when, category?.toLowerCase(), words]).normalize("NFC");
}
