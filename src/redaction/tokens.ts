import { isPlaceholder } from "./placeholders.js";
import { patternRule, type Rule, type Span } from "./spans.js";

// Each pattern either fails within a bounded distance or consumes the run that it scanned, which
// keeps it linear. `x{20}x*` is spelt so because `x{20,}` overflows V8's stack on a long run.

/** Not in the middle of a word, though `\n` and `%20` may come first in escaped text. */
const START = String.raw`(?:(?<![A-Za-z\d])|(?<=\\[nrt]|%[\dA-F]{2}))`;

const isMixed = (token: string): boolean => /\d/.test(token) && /[A-Z]/.test(token);

function token(kind: string, { source }: RegExp, accept?: (token: string) => boolean): Rule {
  return patternRule(
    kind,
    new RegExp(START + `(?:${source})`, "g"),
    (found) => !isPlaceholder(found) && (accept?.(found) ?? true),
  );
}

const KEY_HEADER = /-{4,5} ?BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}/g;
const KEY_FOOTER = /-{4,5} ?END [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}/y;
// What parts a key's lines, also when it was quoted, escaped or joined into one line.
const KEY_GAP = /(?:[\s>#*"'`,]|\\{1,4}[nr]|\+ |\/\/ ){0,80}/y;
const KEY_LINE = /(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,200}|[\w+/=]{16}[\w+/=]*/y;
const KEY_TAIL = /[\w+/=]{1,15}(?=[\r\n\\"']|$| -)/y;

function endOf(pattern: RegExp, text: string, at: number): number | undefined {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

/** A key that was cut short counts too. A header that is only mentioned does not. */
function* privateKeys(text: string): Generator<Span> {
  let done = 0;
  let nextDashes = 0;
  for (const { index: start, 0: header } of text.matchAll(KEY_HEADER)) {
    if (start < done) continue;
    const body = start + header.length;
    if (nextDashes >= 0 && nextDashes < body) nextDashes = text.indexOf("----", body);
    const closed = nextDashes < 0 ? undefined : endOf(KEY_FOOTER, text, nextDashes);
    const holdsKey = closed && /[A-Za-z\d+/]{16}/.test(text.slice(body, nextDashes));
    done = holdsKey ? closed : endOfKeyLines(text, body);
    if (done > body) yield { start, end: done, kind: "private-key" };
  }
}

function endOfKeyLines(text: string, body: number): number {
  for (let end = body; ;) {
    const at = endOf(KEY_GAP, text, end) ?? end;
    const line = endOf(KEY_LINE, text, at);
    if (line === undefined) return (end > body && endOf(KEY_TAIL, text, at)) || end;
    end = line;
  }
}

/** Secrets that are known by their shape alone. */
export const TOKEN_RULES: readonly Rule[] = [
  privateKeys,
  token("github-token", /gh[pousr]_[A-Za-z\d]{30}\w*|github_pat_\w{22}\w*/),
  token(
    "gitlab-token",
    /gl(?:pat|ptt|dt|rt|cbt|ft|oas|soat|imt|agent)-[\w-]{20}[\w-]*(?:\.\w{2}\.\w{9}|\.\w{9})?/,
  ),
  token("aws-key", /(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}(?![A-Za-z\d])/, (key) => !/X{16}/.test(key)),
  token("google-key", /AIza[\w-]{35}[\w-]*|GOCSPX-[\w-]{20}[\w-]*|ya29\.[\w-]{20}[\w.-]*/),
  token("slack-token", /(?:xox[abeoprs]|xapp)-[A-Za-z\d-]{10}[A-Za-z\d-]*/, (found) =>
    /\d|[A-Z]/.test(found),
  ),
  patternRule(
    "slack-webhook",
    /hooks\.slack\.com\/(?:services|workflows|triggers)\/([A-Z\d]{6,20}\/[\w/]{20}[\w/]*)/g,
    (path) => !/X{20}/.test(path),
  ),
  token("stripe-key", /(?:[sr]k_(?:live|test|prod)|whsec)_[A-Za-z\d]{16}[A-Za-z\d]*/),
  token("npm-token", /npm_[A-Za-z\d]{36}[A-Za-z\d]*/),
  token("pypi-token", /pypi-AgE[\w-]{50}[\w-]*/),
  token("hugging-face-token", /hf_[A-Za-z\d]{34}[A-Za-z\d]*/),
  token("sendgrid-key", /SG\.[\w-]{22}\.[\w-]{43}/),
  token("age-key", /AGE-SECRET-KEY-1[A-Z\d]{58}/),
  token("anthropic-key", /sk-ant-[\w-]{20}[\w-]*/),
  token("openai-key", /sk-(?:proj|svcacct|admin)-[\w-]{20}[\w-]*|sk-[A-Za-z\d]{32}[A-Za-z\d]*/),
  token("openai-key", /sk-[\w-]{20}[\w-]*/, isMixed),
  // The optional tail consumes a run that turns out not to be a token.
  token("jwt", /eyJ[\w-]{8}[\w-]*(?:\.[\w-]{3}[\w-]*\.[\w-]*(?:\.[\w-]+\.[\w-]+)?)?/, (found) =>
    found.includes("."),
  ),
];
