export const CATEGORIES = [
  ...["system_logic", "design_note", "architecture", "decision", "drift_detected"],
  ...["creative", "process", "debugging", "insight"],
];
export const FUNCTIONS = [
  ...["declaration", "revision", "drift_detected"],
  ...["correction", "milestone", "observation"],
];

/** Whole words only: "prefix" is no "fix", and neither is "fix_me". */
const words = (pattern: string): RegExp =>
  new RegExp(`(?<![\\p{L}\\p{N}_])(?:${pattern})(?![\\p{L}\\p{N}_])`, "iu");

const DRIFT = "drift(?:s|ed|ing)?|deviat(?:e|es|ed|ing)|off[\\s-]+track";

/** In the format's order: the first that matches wins. */
const CATEGORY_WORDS: [category: string, pattern: string][] = [
  [
    "decision",
    "decid(?:e|es|ed|ing)|choos(?:e|es|ing)|chosen?|(?:going|go|goes|went|gone)\\s+with",
  ],
  ["debugging", "broken?|break(?:s|ing)?|fix(?:es|ed|ing)?|bugs?|wrong(?:ly)?"],
  ["drift_detected", DRIFT],
  ["architecture", "structur(?:e|es|ed|ing)|architectures?|layouts?"],
  ["design_note", "design(?:s|ed|ing)?|styl(?:e|es|ed|ing)|visual(?:s|ly)?"],
  ["process", "process(?:es|ed|ing)?|workflows?|methods?"],
  ["insight", "reali[sz](?:e|es|ed|ing)|insights?|patterns?"],
];

const EARLIER = "(?:previous|earlier|prior|original|old|last)\\s+(?:decision|choice|plan|call)s?";
const REVISION = [
  "revis(?:e|es|ed|ing)|reconsider(?:s|ed|ing)?|supersed(?:e|es|ed|ing)|overturn(?:s|ed|ing)?",
  "revert(?:s|ed|ing)?|no\\s+longer|on\\s+second\\s+thoughts?|(?:switch(?:es|ed|ing)?|go(?:ing)?)\\s+back",
  "switch(?:ed|ing)\\s+from|chang(?:e|es|ed|ing)\\s+(?:(?:my|our|the|that)\\s+(?:minds?|decision)|course)",
  `revers(?:e|es|ed|ing)\\s+(?:course|(?:my|our|the|that)\\s+decision)|previously\\s+(?:decided|chose)|${EARLIER}`,
].join("|");

export function inferCategory(content: string): string {
  return CATEGORY_WORDS.find(([, pattern]) => words(pattern).test(content))?.[0] ?? "system_logic";
}

export function inferFunction(content: string): string {
  if (words(DRIFT).test(content)) return "drift_detected";
  return words(REVISION).test(content) ? "revision" : "declaration";
}

const COMMON = new Set(
  `a about above after again against all also always am an and another any anything are around as at
  back be because been before being below better between both but by can cannot could did do does
  doing done down during each either else enough even ever every everything few first for from get
  gets getting go goes going gone got had has have having he her here him his how i if in inside
  instead into is it its itself just keep keeps last less let like likely longer made make makes many
  may me might more most much must my need needs never new no nor not nothing now of off on once one
  only onto or other our ours out over own per rather really redacted same she should since so some
  something still such than that the their them then there these they thing things this those though
  through to too two under unless until up upon us use used uses using very via want was way we well
  went were what whatever when whenever where wherever whether which while who whom why will with
  within without would yet you your`.split(/\s+/),
);
/** These say what kind of thought it is, which the category already does. */
const SIGNAL = /^(?:decid|choos|chose|reali[sz]|fix(?:e[sd]|ing)?$|broken?$|wrong$)/;

/** The two to four most telling words, in their order in the text. None when it has too few. */
export function inferKeywords(content: string): string[] {
  const scores = new Map<string, number>();
  for (const { 0: written, index } of content.matchAll(WORD)) {
    const word = written.toLowerCase().replace(/['’]s$/, "");
    // A long run with digits in it is a hash or a key.
    if (COMMON.has(word) || /['’]|^\P{L}+$|^(?=.*\d).{16}|^.{33}|^.$/u.test(word)) continue;
    const isName = /.\p{Lu}|[._/\d]/u.test(written) || (index > 0 && /^\p{Lu}/u.test(written));
    const penalty = SIGNAL.test(word) ? 20 : /(?:ly|ed)$/.test(word) ? 4 : 0;
    const score = Math.min(word.length, 8) + (isName ? 6 : 0) - penalty;
    scores.set(word, scores.has(word) ? (scores.get(word) ?? 0) + 3 : score);
  }
  const ranked = [...scores].sort((a, b) => b[1] - a[1]);
  const kept = new Set(
    ranked.filter(([, score], at) => at < 2 || (at < 4 && score > 0)).map(([word]) => word),
  );
  return kept.size < 2 ? [] : [...scores.keys()].filter((word) => kept.has(word));
}

// Chinese and Japanese have no spaces, so a run of one script stands in for a word.
const CJK = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}";
const LETTERS = `(?:(?![${CJK}])[\\p{L}\\p{M}\\p{N}])+`;
const WORD = new RegExp(
  `\\p{sc=Han}{2,4}|[\\p{sc=Katakana}ー]{2,}|${LETTERS}(?:[._/'’-]${LETTERS})*`,
  "gu",
);
