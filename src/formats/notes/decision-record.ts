import { oneLine, truncate } from "../../support/text.js";
import { contentOf, withoutCode } from "./items.js";
import { splitLabel } from "./labels.js";
import type { Part } from "./outline.js";
import { progressOf } from "./progress.js";

export type Standing = "accepted" | "proposed" | "dropped";

/** One decision with its background, in Nygard's style, MADR's or a looser one. */
export interface DecisionRecord {
  title: string;
  /** The title, what was decided, and why if it is said apart. */
  text: string;
  standing: Standing;
  /** The status as written. */
  status: string | undefined;
}

/** How sure the surroundings are that a part is a decision. */
export type Expectation = "named" | "listed" | "none";

const MAX_STATEMENT_LENGTH = 500;
const MAX_REASON_LENGTH = 250;

const NUMBERED =
  /^\W{0,4}(?:adr|madr|dr|dec|d|decision)[ #_-]{0,2}\d|^\W{0,4}(?:adr|decision(?: record)?)\W{0,3}[:\]] ?\S/i;
const FIELDS = {
  statement:
    /^(?:the |final )?(?:decisions?(?: outcome| made| taken)?|chosen (?:option|solution|approach)|choice|outcome|resolution|决策|决定|決定|결정|entscheidung|d[eé]cisi[oó]n|decisão|решение)$/,
  status: /^(?:(?:decision )?status|state|状态|ステータス|상태|estado|statut|статус)$/,
  reason: /^(?:rationale|reason(?:s|ing)?|why|justification)$/,
  weighing:
    /^(?:consequences|considered options|(?:options|alternatives) considered|decision drivers)$/,
};
const STANDINGS: [Standing, RegExp][] = [
  [
    "accepted",
    /\b(?:accepted|approved|adopted|active|decided|implemented|amended|part(?:ial)?ly super[sc]eded|super[sc]eded in part)\b/i,
  ],
  [
    "proposed",
    /\b(?:proposed|draft|pending|under (?:review|discussion)|in review|open|deferred)\b/i,
  ],
  [
    "dropped",
    /\b(?:super[sc]eded|deprecated|rejected|declined|obsolete|withdrawn|abandoned|reverted|reversed|retired|cancell?ed|replaced by|not accepted)\b|废弃|取代/i,
  ],
];

/** Undefined when the part is no record. `frontMatter` is the file's, for the part that is the whole file. */
export function recordIn(
  part: Part,
  expected: Expectation,
  frontMatter = "",
): DecisionRecord | undefined {
  const isNamed = expected === "named" || NUMBERED.test(part.title);
  const labels = `${part.body}\n${part.children.map(({ title }) => `${title}:`).join("\n")}`;
  if (!isNamed && !/(?:decision|outcome|cho[si]|status)[^:\n]{0,12}:/i.test(labels))
    return undefined;
  const fields = fieldsOf(part);
  const valuesOf = (name: keyof typeof FIELDS): string[] =>
    fields.filter(([label]) => FIELDS[name].test(label)).map(([, value]) => value);
  const [statement, ...others] = valuesOf("statement");
  const status =
    /^status:[ "']*(.*?)["']?$/im.exec(frontMatter)?.[1] ??
    valuesOf("status")[0] ??
    /\bstatus\W{0,3}:\W{0,4}(.*)/i.exec(part.body)?.[1];
  const stated = standingIn(
    status ?? part.body.match(/^\|.*/gm)?.join("\n").replaceAll("|", "\n") ?? "",
  );
  const isWeighed = valuesOf("weighing").length > 0;
  const isRecord =
    expected === "listed" || isNamed
      ? statement !== undefined ||
        !!stated ||
        isWeighed ||
        (expected !== "none" && NUMBERED.test(part.title))
      : statement !== undefined && isWeighed;
  if (!isRecord || (others.length > 0 && expected !== "named")) return undefined;

  const title = oneLine(
    fields.find(([label]) => label === "title")?.[1] ??
      (part.title || (/^title:[ "']*(.*?)["']?$/im.exec(frontMatter)?.[1] ?? "")),
  );
  const said = leadOf(statement ?? (isWeighed ? "" : part.body), MAX_STATEMENT_LENGTH);
  const reason = leadOf(valuesOf("reason")[0] ?? "", MAX_REASON_LENGTH);
  const isReplaced =
    progressOf(part.title) === "dropped" ||
    /^[^\p{L}\n]{0,12}(?:this \w+ (?:is|was|has been) )?(?:super[sc]eded|replaced)[ _-]by\b[^\p{L}\p{N}\n]{0,8}(?!null|none|n\/a)[\p{L}\p{N}]/imu.test(
      `${frontMatter}\n${part.body}`,
    );
  // A template lists every status, and has no words of its own.
  const isTemplate =
    /^[[{<][^\]]*[\]}>]$/.test(title) ||
    /\b(?:proposed|accepted)\W{1,4}[|/]\W{1,4}(?:accepted|rejected|deprecated|superseded)/i.test(
      status ?? "",
    );
  return {
    title,
    text: withReason([title, said].filter(Boolean).join(": "), reason),
    standing: isReplaced || isTemplate ? "dropped" : (stated ?? "accepted"),
    status: status && truncate(oneLine(status), 200),
  };
}

export const withReason = (decision: string, reason: string): string =>
  reason ? `${decision}${/[.!?…]$/.test(decision) ? "" : "."} Why: ${reason}` : decision;

/** The values under a part's subheadings and after its labels. */
function fieldsOf({ body, children }: Part): [label: string, value: string][] {
  const plain = (label: string): string =>
    label
      .toLowerCase()
      .replace(/[^\p{L}]+/gu, " ")
      .trim();
  const inBody = contentOf(body).items.flatMap(({ text }) => {
    const [label, value] = splitLabel(text) ?? /^([^—\n]{1,20}) — (.*)/.exec(text)?.slice(1) ?? [];
    return label && value ? [[plain(label), value] as [string, string]] : [];
  });
  const below = children.flatMap((child): [string, string][] => {
    const [label, value] = splitLabel(child.title) ?? [child.title, ""];
    const own: [string, string] = [plain(label), value || textOf(child)];
    // A label's part runs on to the next, so it may hold `Label: value` lines of the record's.
    return child.depth > 6 ? [own, ...fieldsOf(child)] : [own];
  });
  return [...inBody, ...below];
}

/** A part's own text, else that of the first part under it. */
function textOf({ body, children: [first] }: Part): string {
  return body.trim() || !first
    ? body
    : `${first.title}${first.body.trim() && ":"}\n${textOf(first)}`;
}

/** The first paragraph, with the list that it leads to, or else the whole list. */
function leadOf(text: string, limit: number): string {
  const prose = withoutCode(text.slice(0, 4 * limit)).trim();
  const [first = "", second = ""] = prose.split(/\n\s*\n/);
  const lead = /(?::|because)\W{0,2}$/.test(first) ? `${first}\n${second}` : first;
  const joined = lead
    .replace(/^(?:[-*+]|\d+\.) +/, "")
    .replace(/([.:;]|because|)\n\s*(?:[-*+]|\d+\.) +/g, (_, stop: string) => `${stop || ";"} `);
  return truncate(oneLine(joined), limit);
}

/** A status may be a history, so its last line counts. In a line, the first such word does. */
function standingIn(status: string): Standing | undefined {
  const lines = status
    .slice(0, 2000)
    .replace(/~~.*?~~|\]\(.*?\)|^.*\[ \].*/gm, "")
    .split("\n");
  const standings = lines.flatMap((line) => {
    const own = line.replace(/\b(?:super[sc]edes|amends|replaces)\b.*/i, "");
    if (/(?<!ly |part \d )\bsuper[sc]eded by\b/i.test(own)) return "dropped";
    const found = STANDINGS.map(([standing, words]) => ({ standing, at: own.search(words) }));
    const [first] = found.filter(({ at }) => at >= 0 && at < 30).sort((a, b) => a.at - b.at);
    return first?.standing ?? [];
  });
  return standings.at(-1);
}
