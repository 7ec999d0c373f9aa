/** A stretch of a text that must not leave the machine. */
export interface Span {
  start: number;
  end: number;
  kind: string;
  /** What takes its place. By default `[redacted:<kind>]`. */
  replacement?: string;
}

/** Finds spans in time that is linear in the text. */
export type Rule = (text: string) => Iterable<Span>;

/** A rule from a global pattern. The secret is its last group, which ends the match, or all of it. */
export function patternRule(
  kind: string,
  pattern: RegExp,
  accept: (secret: string) => boolean = () => true,
): Rule {
  return function* (text) {
    // Most texts hold nothing, and this spares them the copy that `matchAll` makes.
    if (text.search(pattern) < 0) return;
    for (const match of text.matchAll(pattern)) {
      const secret = match.at(-1) ?? "";
      const end = match.index + match[0].length;
      if (accept(secret)) yield { start: end - secret.length, end, kind };
    }
  };
}

export function spansOf(rules: readonly Rule[], text: string): Span[] {
  const spans: Span[] = [];
  for (const rule of rules) for (const span of rule(text)) spans.push(span);
  return spans;
}

/** Runs some rules only on a text with a sign of them. Most texts have none, and are read once. */
export function whenSeen(sign: RegExp, rules: readonly Rule[]): Rule {
  return (text) => (sign.test(text) ? spansOf(rules, text) : []);
}

/** Replaces spans, joining those that overlap. Of two that start together, the earlier names the mark. */
export function replaceSpans(text: string, spans: Span[], onEach?: (kind: string) => void): string {
  if (spans.length === 0) return text;
  const parts: string[] = [];
  let done = 0;
  for (const { start, end, kind, replacement } of spans.toSorted((a, b) => a.start - b.start)) {
    if (start >= done) {
      parts.push(text.slice(done, start), replacement ?? `[redacted:${kind}]`);
      onEach?.(kind);
    }
    done = Math.max(done, end);
  }
  return parts.join("") + text.slice(done);
}
