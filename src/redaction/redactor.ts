import type { Repository } from "../git/repository.js";
import { isObject } from "../support/json.js";
import { unique } from "../support/lists.js";
import { assignments } from "./assignments.js";
import { throughColours } from "./colours.js";
import { CREDENTIAL_RULES } from "./credentials.js";
import { excerptRule } from "./excerpts.js";
import { homeRules, placeRules } from "./machine.js";
import { privateKeys } from "./private-keys.js";
import { secretlintTokens } from "./secretlint.js";
import { replaceSpans, spansOf, type Rule, type Span } from "./spans.js";
import { PATTERN_SETTING, teamRule, timeLimiter } from "./team-patterns.js";
import { prefixedTokens, tokens } from "./tokens.js";

/** Text that holds nothing to hide comes back unchanged, and so does redacted text. */
export interface Redactor {
  /** Marks secrets as `[redacted:<kind>]`, and turns the home folder into `~`. */
  text(this: void, text: string): string;
  /** Marks secrets, and leaves paths alone. */
  secrets(this: void, text: string): string;
  /** A copy of a JSON value with `text` applied to every string. */
  deep<T>(this: void, value: T): T;
  /**
   * For texts that were cut from one of `wholes`. Where such a text holds part of something that
   * `text` hides there, the function redacts it. Any other text comes back as it is.
   */
  excerptsOf(this: void, wholes: readonly string[]): (excerpt: string) => string;
}

export interface RedactorOptions {
  /** Also hides the paths of these work trees, and this machine's name. */
  hidePlace?: readonly string[];
  /** Called for each thing that is hidden. */
  onRedaction?: (kind: string) => void;
}

// Of two rules that find the same secret, the earlier names the mark.
const BUILT_IN_RULES: readonly Rule[] = [
  privateKeys,
  tokens,
  secretlintTokens,
  ...CREDENTIAL_RULES,
  assignments,
  prefixedTokens,
];

export function createRedactor(repo: Repository, options: RedactorOptions = {}): Redactor {
  const team = repo.config.all(PATTERN_SETTING).filter(Boolean).map(teamRule);
  const secretRules = [...BUILT_IN_RULES, ...team];
  const allRules = [
    ...secretRules,
    ...(options.hidePlace ? placeRules(options.hidePlace) : []),
    ...homeRules(repo),
  ];
  const limited = team.length > 0 ? timeLimiter() : <T>(work: () => T): T => work();

  const find = (rules: readonly Rule[], text: string): Span[] =>
    throughColours(text, (seen) => spansOf(rules, seen));
  const apply = (rules: readonly Rule[], text: string): string =>
    replaceSpans(text, find(rules, text), options.onRedaction);
  const excerptsOf: Redactor["excerptsOf"] = (wholes) => {
    const rules = unique(wholes.filter(Boolean)).flatMap((whole) => {
      const spans = limited(() => find(allRules, whole));
      return spans.length > 0 ? excerptRule(whole, spans) : [];
    });
    return (excerpt) => {
      const pieces = rules.flatMap((rule) => rule(excerpt));
      if (pieces.length === 0) return excerpt;
      const own = limited(() => find(allRules, excerpt));
      return replaceSpans(excerpt, [...own, ...pieces], options.onRedaction);
    };
  };
  const walk = (value: unknown): unknown => {
    if (typeof value === "string") return apply(allRules, value);
    if (Array.isArray(value)) return value.map(walk);
    if (!isObject(value) || value instanceof Date || value instanceof Uint8Array) return value;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, walk(item)]));
  };
  return {
    text: (text) => limited(() => apply(allRules, text)),
    secrets: (text) => limited(() => apply(secretRules, text)),
    deep: <T>(value: T) => limited(() => walk(value) as T),
    excerptsOf,
  };
}
