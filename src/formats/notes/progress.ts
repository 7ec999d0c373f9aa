import { isBullet, withoutBullet } from "./items.js";

/** How far a piece of work has come. `dropped` also covers a decision that no longer holds. */
export type Progress = "open" | "done" | "dropped";

const BOX = /^(?:\[([ xX✓✔~/>!-]?)\](?!\()|([☐⬜□]|[☑☒])\ufe0f?)\s*/u;
const STAMP = /^[*[]{0,3}\d{4}-\d\d-\d\d[\d :T]{0,10}[\]*]{0,3}[ :–—-]*/;

/** A word that stands alone: in brackets, in a cell, after a dash or as a label. */
const marker = (words: string): RegExp =>
  new RegExp(
    String.raw`(?:^|[([|→—–]|: | -+ )[^\p{L}\p{N}]{0,6}(?:${words})(?: (?:in|on|by|via|as of|\d)[^)\]]*)?[*_ !.]{0,4}(?:$|[)\]|:,;—–(]|- )`,
    "iu",
  );

const DONE_WORDS =
  "done|completed?|finished|implemented|shipped|released|merged|resolved|fixed|answered";
const SAID = {
  dropped: marker(
    "super[sc]eded|deprecated|rejected|obsolete|abandoned|cancell?ed|dropped|reversed|reverted|withdrawn|won'?t (?:do|fix)|no longer (?:needed|applies)|not needed",
  ),
  open: marker(
    "to ?do|pending|in[ -]progress|wip|not started|not done|partial(?:ly done)?|planned",
  ),
  done: marker(`(?:already |all |now )?(?:${DONE_WORDS}|closed)`),
};
const OPEN_MARK = /[⏳🚧🔄⬜🔲]/u;
const DONE_MARK = /[✅✔✓☑]|:white_check_mark:|:heavy_check_mark:/u;
const SHOUTED =
  /(?<!NOT )\b(?:DONE|COMPLETED?|FIXED|RESOLVED)\b[^\p{L}]*$|^\W*(?:DONE|COMPLETED|FIXED|RESOLVED)\b/u;

/** What a line says of its own progress, with a box, a mark, a word apart or a line through it. */
export function progressOf(text: string): Progress | undefined {
  const line = firstLine(text).replace(/`[^`]*`/g, "code");
  const [box = "", tick, symbol] = BOX.exec(line) ?? [];
  const words = line.slice(box.length).replace(STAMP, "");
  if (/^[^\p{L}]{0,8}~~/u.test(words) || tick === "-") return "dropped";
  if (box) return /[xX✓✔☑☒]/.test(tick ?? symbol ?? "") ? "done" : "open";
  if (SAID.dropped.test(words)) return "dropped";
  if (OPEN_MARK.test(words) || SAID.open.test(words)) return "open";
  return DONE_MARK.test(words) || SAID.done.test(words) || SHOUTED.test(words) ? "done" : undefined;
}

const PAST_TENSE =
  /^\W*(?:(?:successfully|already) \w+ed|completed|finished|implemented|added|fixed|created|removed|merged|shipped|resolved|refactored|updated|wrote) /i;
const CONDITION =
  /\b(?:when|once|until|after|before|if|not|be|as|get|ensure|verify|check|confirm|sure)\b/i;

/** True for a sentence that reports work, where a step would ask for it. */
function isReport(text: string): boolean {
  const line = firstLine(text);
  const words = line.replace(STAMP, "");
  if (PAST_TENSE.test(words) || (words !== line && /^\w+(?<!e)ed |COMPLETED/.test(words)))
    return true;
  return (
    / (?:completed|(?:is|are) (?:now |already )?(?:done|complete))[.:!]?$/.test(words) &&
    !CONDITION.test(words)
  );
}

const firstLine = (text: string): string => text.slice(0, 1000).split("\n", 1).join("");

export const hasBox = (text: string): boolean => BOX.test(text);
export const holdsBox = (text: string): boolean =>
  /^[-*+\d.) \t]{0,20}(?:\[[ xX]?\](?!\()|[☐⬜□☑])/m.test(text);
export const holdsOpenBox = (text: string): boolean =>
  /^[-*+\d.) \t]{0,20}(?:\[ ?\](?!\()|[☐⬜□])/m.test(text);
export const isStamped = (text: string): boolean => STAMP.test(text);

export interface Work {
  /** Unticked, and without what is finished of it. */
  open: string[];
  done: string[];
}

/** Divides a step and the steps nested in it into what is left and what is finished. */
export function divideWork(item: string, depth = 0): Work {
  const [head, nested] = depth < 4 ? splitNested(item) : [item, []];
  const stated = /^\W*status\W+(.*)/im.exec(item.slice(0, 2000))?.[1];
  const progress =
    progressOf(head) ?? (stated && progressOf(stated)) ?? (isReport(head) ? "done" : undefined);
  const text = item.replace(BOX, "");
  if (progress === "dropped") return { open: [], done: [] };
  const steps = nested.map((step) => ({ step, ...divideWork(step.text, depth + 1) }));
  if (progress === "done") {
    const unticked = steps.filter(({ step }) => hasBox(step.text)).flatMap(({ open }) => open);
    return { open: unticked, done: [unticked.length > 0 ? head.replace(BOX, "") : text] };
  }
  const left = steps.filter(({ open }) => open.length > 0);
  if (steps.every(({ open, done }) => open.length > 0 && done.length === 0))
    return { open: [text], done: [] };
  if (left.length === 0 && progress !== "open") return { open: [], done: [text] };
  const lines = left.flatMap(({ open }) =>
    open.map((each) => `- ${each.replaceAll("\n", "\n  ")}`),
  );
  return {
    open: [[head.replace(BOX, ""), ...lines].join("\n")],
    done: steps.flatMap(({ done }) => done),
  };
}

/** An item's own lines, and the items nested in it. */
function splitNested(item: string): [head: string, nested: { text: string }[]] {
  const [head = "", ...lines] = item.split("\n");
  const parts = [{ text: head }];
  let margin = Infinity;
  for (const line of lines) {
    const indent = line.search(/\S|$/);
    const last = parts.at(-1) as { text: string };
    if (indent <= margin && isBullet(line)) {
      margin = indent;
      parts.push({ text: withoutBullet(line) });
    } else last.text += `\n${line.slice(Math.min(indent, margin + 2))}`;
  }
  return [parts[0]?.text ?? "", parts.slice(1)];
}
