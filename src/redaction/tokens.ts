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
    /gl(?:pat|ptt|dt|rtr?|ffct|wt|cbt|ft|oas|soat|imt|agent)-/,
    /[\w-]{20}[\w-]*(?:\.\w{2}\.\w{9}|\.\w{9})?/,
  ],
  ["aws-key", /AKIA|ASIA|ABIA|ACCA/, /(?!X{16})[A-Z\d]{16}(?![A-Za-z\d])/],
  ["aws-key", /ABSK|bedrock-api-key-/, /[A-Za-z\d+/]{40}[A-Za-z\d+/=]*/, isMixed],
  ["google-key", /AIza/, /[\w-]{35}[\w-]*/],
  ["google-key", /GOCSPX-|ya29\./, /(?:[a-z]\.)?[\w-]{20}[\w-]*/],
  ["google-key", /AQ\.|1\/\/0/, /[\w-]{30}[\w-]*/, isMixed],
  ["slack-token", /xox[abceoprs]-|xapp-/, /[A-Za-z\d-]{10}[A-Za-z\d-]*/, hasDigitOrCapital],
  ["slack-token", /xoxd-/, /[\w%+/=-]{30}[\w%+/=-]*/],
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
  ["openrouter-key", /sk-or-v\d-/, /[A-Za-z\d]{32}[A-Za-z\d]*/],
  ["openai-key", /sk-(?:proj|svcacct|admin)-/, /[\w-]{20}[\w-]*/],
  ["openai-key", /sk-/, /[A-Za-z\d]{32}[A-Za-z\d]*/],
  ["openai-key", /sk-/, /[\w-]{20}[\w-]*/, isMixed],
  // Secretlint knows these two at their usual lengths only.
  ["hashicorp-vault-token", /hv[sbr]\./, /[\w-]{24}[\w-]*/, isMixed],
  ["docker-token", /dckr_[po]at_/, /[\w-]{20}[\w-]*/],
  ["discord-webhook", /discord(?:app)?\.com\/api\/webhooks\//, /\d{1,24}\/([\w-]{40}[\w-]*)/],
  ["telegram-token", /(?:bot)?\d{8,10}:AA/, /[\w-]{33}(?![\w-])/],
  ["airtable-token", /pat[A-Za-z\d]{14}\./, /[\da-f]{64}/],
  ["alibaba-key", /LTAI/, /[A-Za-z\d]{12,20}(?![A-Za-z\d])/, isRandom],
  ["artifactory-token", /AKCp|cmVmdGtu/, /[A-Za-z\d]{56}[A-Za-z\d]*/],
  ["azure-secret", /[\w~.-]{3}[78]Q~/, /[\w~.-]{31,34}/],
  ["bitbucket-token", /ATBB|ATCTT3/, /[\w=-]{28}[\w=-]*/, isRandom],
  ["crates-token", /cio/, /[A-Za-z\d]{32}(?![A-Za-z\d])/, isRandom],
  ["discord-token", /[MNO][\w-]{23,25}\.[\w-]{6}\./, /[\w-]{27,38}(?![\w-])/, isRandom],
  ["dropbox-token", /sl\./, /(?:u\.)?[\w-]{130}[\w-]*/],
  ["dynatrace-token", /dt0[cs]\d\d\./, /[A-Z\d]{8,24}\.[A-Z\d]{64}/],
  ["facebook-token", /(?<![+/])EAA/, /[A-Za-z\d]{100}[A-Za-z\d]*/, isRandom],
  ["hubspot-token", /pat-(?:na|eu)\d-/, /[\da-f-]{36}/],
  ["token", /sntrys_/, /[\w+/=]{60}[\w+/=]*/],
  ["terraform-token", /atlasv1\./, /[\w=-]{60}[\w=-]*/],
  // These prefixes also begin ordinary names, so the body must be random or of one exact length.
  ["token", /(?:fw|rnd|re_[A-Za-z\d]{8})_/, /[A-Za-z\d]{22}[A-Za-z\d]*/, isRandom],
  ["token", /(?<![\w./-])(?:key|fc)-/, /[\da-f]{32}(?![\w./-])/],
  ["token", /(?:sq[apu]|e2b|sk)_/, /[\da-f]{40}(?:[\da-f]{8})?(?!\w)/],
  ["token", /csk-|napi_/, /[a-z\d]{48}[a-z\d]*/],
  ["token", /sb_secret_|tgp_v1_|CCIP(?:AT|RJ)_/, /[\w-]{30}[\w-]*/, isRandom],
  // These bodies are hexadecimal, or hold hyphens, so that only the prefix tells them from a name.
  [
    "token",
    /do[opr]_v1_|sbp_|sntry[su]_|pul-|rubygems_|PMAK-|NRAK-|xkeysib-|shp(?:at|ca|pa|ss)_|bkua_|lsv2_(?:pt|sk)_|sq0(?:atp|csp)-|nvapi-|ATATT3|pscale_(?:tkn|pw|oauth)_|dp\.(?:pt|st|sa|ct)\.(?:[a-z_-]{1,35}\.)?|fm2_|fo1_|tvly-|pcsk_|HRKU-/,
    /[\w+=-]{22}[\w+/=-]*/,
    (found) => /\d/.test(found.slice(8)),
  ],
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

/** Providers' tokens that secretlint lacks, or knows only at one exact length. */
export const tokens = whenSeen(
  new RegExp(SHAPES.map(([, prefix]) => prefix.source).join("|")),
  SHAPES.map(shapeRule),
);

/** Less than half of it reads as words, as against a long name in camel case, and it is no hash. */
function isRandom(body: string): boolean {
  const start = body.slice(0, 200);
  const inWords = start.match(/[A-Z]?[a-z]{3,}/g)?.join("").length ?? 0;
  return /[g-z]/.test(start) && /[A-Z]/.test(start) && inWords < start.length / 2;
}

// Digests, public keys, and the ids that models' APIs give to messages.
const NOT_SECRET = /(?:sha\d{0,3}|md5|pk|pub|public|msg|req|resp|toolu|call|chatcmpl)[_-]/;
const PREFIXED = new RegExp(
  String.raw`(?<![\w/+-])(?!${NOT_SECRET.source})(?:[a-z][a-z\d]{1,9}[_-]){1,3}([A-Za-z\d]{32}[\w-]*)`,
  "g",
);

/** What most providers issue, listed or not: a short prefix, then 32 or more random characters. */
export const prefixedTokens = whenSeen(/[_-][A-Za-z\d]{32}/, [
  patternRule("token", PREFIXED, isRandom),
]);
