import { isBullet, withoutBullet } from "./items.js";

/** How far a piece of work has come. `dropped` also covers a decision that no longer holds. */
export type Progress = "open" | "done" | "dropped";

const BOX =
  /^(?:(?:\*\*)?\[ ?([xX✓✔✅~/>!-]?) ?\](?!\()(?:\*\*(?= ))?|([☐⬜□☑☒]|\([xX]\) |x (?=\d{4}-))\ufe0f?)\s*/u;
const STAMP = /^[*[]{0,3}\d{4}-\d\d-\d\d[\d :T]{0,10}[\]*]{0,3}[ :–—-]*/;

/** A word that stands alone: in brackets, in a cell, after a dash or as a label. */
const marker = (words: string): RegExp =>
  new RegExp(
    String.raw`(?:^|[([|→—–]|[:>] | -+ )[^\p{L}\p{N}]{0,6}(?:${words})(?: (?:in|on|by|via|as of|today|yesterday|earlier|already|last|upstream|\d)[^)\]]*)?[*_ !.]{0,4}(?:$|[)\]|:,;—–(]|- )`,
    "iu",
  );

const DONE_WORDS =
  "done|completed?|finished|implemented|shipped|released|merged|landed|deployed|resolved|fixed|answered";
const SAID = {
  dropped: marker(
    "super[sc]eded|deprecated|rejected|obsolete|abandoned|cancell?ed|dropped|reversed|reverted|withdrawn|won'?t (?:do|fix)|no longer (?:needed|applies)|not needed",
  ),
  open: marker(
    "to ?do|pending|in[ -]progress|wip|not started|not done|partial(?:ly done)?|planned|start here",
  ),
  done: marker(`(?:already |all |now )?(?:${DONE_WORDS}|closed)`),
};
const STRUCK = /^[^\p{L}]{0,8}(?:~~|<(?:s|del|strike)>)/u;
const OPEN_MARK = /[⏳🚧🔄⬜🔲]/u;
const DONE_MARK = /[✅✔✓☑]|:white_check_mark:|:heavy_check_mark:/u;
const SHOUTED =
  /(?<!NOT )\b(?:DONE|COMPLETED?|FIXED|RESOLVED)\b[^\p{L}]*$|^\W*(?:DONE|COMPLETED|FIXED|RESOLVED)\b/u;

/** What a line says of its own progress, with a box, a mark, a word apart or a line through it. */
export function progressOf(text: string): Progress | undefined {
  const line = firstLine(text).replace(/`[^`]*`/g, "code");
  const [box = "", tick, symbol] = BOX.exec(line) ?? [];
  const words = line.slice(box.length).replace(STAMP, "");
  if (STRUCK.test(words) || tick === "-") return "dropped";
  const [isMarked, isSaid] = [DONE_MARK.test(words), SAID.done.test(words) || SHOUTED.test(words)];
  if (box) {
    // People write "✅ Done" after a step and forget its box.
    const isForgotten = isMarked && isSaid && !OPEN_MARK.test(words);
    return /[xX✓✔✅☑☒]/.test(tick ?? symbol ?? "") || isForgotten ? "done" : "open";
  }
  if (SAID.dropped.test(words)) return "dropped";
  if (opensWithTick(words)) return "done";
  if (OPEN_MARK.test(words) || SAID.open.test(words)) return "open";
  return isMarked || isSaid ? "done" : undefined;
}

export const opensWithTick = (text: string): boolean => text.search(DONE_MARK) === 0;

/**
 * The open items of a list or table that marks some as finished and some as not. Such a list tracks
 * work under any heading. The mark must open the item or stand apart, since a long report may well
 * mention something pending, and a row that opens with a state's name only explains that state.
 */
export function openInTracker(items: readonly string[]): Set<string> {
  if (!items.some((item) => progressOf(item) === "done")) return new Set();
  const isState = (cell: string): boolean => cell.length <= 20 && progressOf(cell) === "open";
  const isMarked = (item: string): boolean =>
    item.search(OPEN_MARK) === 0 ||
    firstLine(item)
      .split(/ [—–-] |: /)
      .slice(1)
      .some(isState);
  return new Set(items.filter((item) => progressOf(item) === "open" && isMarked(item)));
}

// Not every word in -ed reports work: "Automated testing" and "Improved errors" are often plans.
const PAST_TENSE = new RegExp(
  String.raw`^\W*(?:(?:successfully|already|just|we|I) \w+(?<!e)ed|completed|finished|implemented|added|fixed|created|removed|merged|shipped|resolved|refactored|updated|wrote|dropped|migrated|deployed|landed|renamed|deleted|moved|replaced|upgraded|bumped|pushed|committed|released|installed|verified|confirmed|tested|reviewed|ran|built|made|sent)(?: |$)`,
  "i",
);
const ENDS_DONE = new RegExp(
  String.raw` (?:completed|done|(?:is|are) (?:now |already )?complete|(?:was|were|ha(?:s|ve) been) (?:already )?(?:${DONE_WORDS})(?: .*)?)[.:!]?$`,
  "i",
);
/** "Deleted users should be hidden" opens like a report, and is none. */
const DEMAND = /^[^,.;:(—]*\b(?:should|must|needs?|still)\b/i;
const PAST_HEADING =
  /^\P{L}*(?:already|previously|earlier|yesterday|history|so far|progress (?:so far|today|made)|\S+'s progress)\b(?! (?:planned|agreed|page|view|tab))|\baccomplish(?:ed|ments)\b/iu;
const CONDITION =
  /\b(?:when|once|until|after|before|if|not|be|as|get|ensure|verify|check|confirm|sure|mark|to|what|why|how|whether|which|that|almost|nearly|half|mostly|partly|partially|but)\b/i;

/** True for a sentence that reports work, where a step would ask for it. */
function isReport(text: string): boolean {
  const line = firstLine(text);
  const words = line.replace(STAMP, "");
  if (words !== line && /^\w+(?<!e)ed |COMPLETED/.test(words)) return true;
  if (DEMAND.test(words)) return false;
  return PAST_TENSE.test(words) || (ENDS_DONE.test(words) && !CONDITION.test(words));
}

/** True for a heading that looks back, which among steps means that they are finished. */
export const looksBack = (title: string): boolean => PAST_HEADING.test(title) || isReport(title);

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
