import { isPlaceholder } from "./placeholders.js";
import { whenSeen, type Span } from "./spans.js";

/** The part of secretlint's rule interface that its providers' rules use. */
interface RuleCreator {
  meta: { id: string };
  create(
    context: { createTranslator(): () => string; report(found: { range: Range }): void },
    options: object,
  ): { file(source: { content: string; ext: string }): void };
}

type Range = readonly [start: number, end: number];
type Scanner = (word: string) => Span[];

// These judge whole files or a secret's surroundings. The last lets a text turn the others off.
const UNUSED = /^(aws|gcp|privatekey|basicauth|database-connection-string|filter-comments)$/;

// The upper bound keeps any pattern of the package linear in the text.
const LONG_WORD = /(?<![\w.+/=-])[\w.+/=-]{24,4096}/g;
const HASH_OR_UUID = /(?<![\w-])[\da-f-]{7,128}(?![\w-])/gi;
const LONG_RUN = /[\w+-]{20,4096}|(?<=_)[\w+/]{32,4096}/g;
const IRREGULAR = /\d[A-Za-z]|[a-z][A-Z]{2}|[A-Z][a-z][A-Z]/;

let scanner: Scanner | undefined;

/** Providers' tokens as secretlint knows them. It loads only for a word that could be one. */
export const secretlintTokens = whenSeen(/[\w.+/=-]{24}/, [find]);

function* find(text: string): Generator<Span> {
  for (const { index, 0: word } of text.matchAll(LONG_WORD)) {
    if (!couldHoldToken(word)) continue;
    // In escaped text the word may begin with the `n` of `\n`, which is no part of a token.
    const escape = text[index - 1] === "\\" && /^[nrt]/.test(word) ? 1 : 0;
    for (const { start, end, kind } of (scanner ??= load())(word.slice(escape))) {
      const span = { start: index + escape + start, end: index + escape + end, kind };
      if (!isPlaceholder(text.slice(span.start, span.end))) yield span;
    }
  }
}

/** Paths, hashes and names made of words are most of the long words in a text. */
function couldHoldToken(word: string): boolean {
  if (!IRREGULAR.test(word)) return false;
  const runs = word.replace(HASH_OR_UUID, " ").match(LONG_RUN) ?? [];
  return runs.some((run) => IRREGULAR.test(run));
}

/** Secretlint's own engine is asynchronous and redaction is not, so the rules are called directly. */
function load(): Scanner {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- `import()` is asynchronous.
  const { rules } = require("@secretlint/secretlint-rule-preset-recommend") as {
    rules: RuleCreator[];
  };
  const found: Span[] = [];
  const checks = rules.flatMap((rule) => {
    const provider = rule.meta.id.replace("@secretlint/secretlint-rule-", "");
    if (UNUSED.test(provider)) return [];
    const report = ({ range: [start, end] }: { range: Range }): void =>
      void found.push({ start, end, kind: `${provider}-token` });
    return rule.create({ createTranslator: () => () => "", report }, {});
  });
  return (content) => {
    for (const check of checks) check.file({ content, ext: "" });
    return found.splice(0);
  };
}
