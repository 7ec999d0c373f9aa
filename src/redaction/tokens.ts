import { isPlaceholder } from "./placeholders.js";
import { patternRule, whenSeen, type Rule } from "./spans.js";

// Each pattern either fails within a bounded distance or consumes the run that it scanned, which
// keeps it linear. `x{20}x*` is spelt so because `x{20,}` overflows V8's stack on a long run.

/** Not in the middle of a word, though `\n`, `\u0022` and `%20` may come first in escaped text. */
const START = String.raw`(?:(?<![A-Za-z\d])|(?<=\\[nrt]|\\u[\da-fA-F]{4}|%[\dA-Fa-f]{2}))`;

type Shape = [kind: string, prefix: RegExp, rest: RegExp, accept?: (token: string) => boolean];

const hasDigitOrCapital = (token: string): boolean => /[\dA-Z]/.test(token);
const isMixed = (token: string): boolean => /\d/.test(token) && /[A-Z]/.test(token);

const SHAPES: Shape[] = [
  ["github-token", /gh[pousr]_/, /[A-Za-z\d]{30}\w*/],
  ["github-token", /github_pat_/, /\w{22}\w*/],
  [
    "gitlab-token",
    /gl(?:pat|ptt|dt|rt|cbt|ft|oas|soat|imt|agent)-/,
    /[\w-]{20}[\w-]*(?:\.\w{2}\.\w{9}|\.\w{9})?/,
  ],
  ["aws-key", /AKIA|ASIA|ABIA|ACCA/, /(?!X{16})[A-Z\d]{16}(?![A-Za-z\d])/],
  ["google-key", /AIza/, /[\w-]{35}[\w-]*/],
  ["google-key", /GOCSPX-|ya29\./, /(?:[a-z]\.)?[\w-]{20}[\w-]*/],
  ["slack-token", /xox[abeoprs]-|xapp-/, /[A-Za-z\d-]{10}[A-Za-z\d-]*/, hasDigitOrCapital],
  [
    "slack-webhook",
    /hooks\.slack\.com\/(?:services|workflows|triggers)\//,
    /([A-Z\d]{6,20}\/[\w/]{20}[\w/]*)/,
    (path) => !/X{20}/.test(path),
  ],
  ["stripe-key", /[sr]k_(?:live|test|prod)_|whsec_/, /[A-Za-z\d]{16}[A-Za-z\d]*/],
  ["npm-token", /npm_/, /[A-Za-z\d]{36}[A-Za-z\d]*/],
  ["pypi-token", /pypi-AgE/, /[\w-]{50}[\w-]*/],
  ["hugging-face-token", /hf_/, /[A-Za-z\d]{34}[A-Za-z\d]*/],
  ["sendgrid-key", /SG\./, /[\w-]{22}\.[\w-]{43}/],
  ["age-key", /AGE-SECRET-KEY-1/, /[A-Z\d]{58}/],
  ["anthropic-key", /sk-ant-/, /[\w-]{20}[\w-]*/],
  ["openai-key", /sk-(?:proj|svcacct|admin)-/, /[\w-]{20}[\w-]*/],
  ["openai-key", /sk-/, /[A-Za-z\d]{32}[A-Za-z\d]*/],
  ["openai-key", /sk-/, /[\w-]{20}[\w-]*/, isMixed],
  // The tail is optional so that a run which turns out not to be a token is still consumed.
  [
    "jwt",
    /eyJ/,
    /[\w-]{8}[\w-]*(?:\.[\w-]{3}[\w-]*\.[\w-]*(?:\.[\w-]+\.[\w-]+)?)?/,
    (found) => found.includes("."),
  ],
];

function shapeRule([kind, prefix, rest, accept = () => true]: Shape): Rule {
  const pattern = new RegExp(`${START}(?:${prefix.source})${rest.source}`, "g");
  return whenSeen(prefix, [
    patternRule(kind, pattern, (found) => !isPlaceholder(found) && accept(found)),
  ]);
}

/** Providers' tokens, which are known by their shape alone. */
export const tokens = whenSeen(
  new RegExp(SHAPES.map(([, prefix]) => prefix.source).join("|")),
  SHAPES.map(shapeRule),
);
