import { isPlaceholder } from "./placeholders.js";
import { patternRule, type Rule, type Span } from "./spans.js";

const isReal = (value: string): boolean => !isPlaceholder(value);

/** Not a word or a name from code, which is what follows "Bearer" in prose. */
function isOpaque(value: string): boolean {
  return isReal(value) && (value.length >= 24 || /[\d=+]|[a-z][A-Z].{0,40}[a-z][A-Z]/.test(value));
}

/** The password in `scheme://user:password@host`, or a token that stands in for both. */
function* urlCredentials(text: string): Generator<Span> {
  if (!text.includes("://")) return;
  for (const { index, 1: authority = "" } of text.matchAll(/:\/\/([^\s/"<>`]*)/g)) {
    const userEnd = authority.lastIndexOf("@");
    const user = authority.slice(0, Math.max(userEnd, 0));
    const colon = user.indexOf(":");
    // A host and a port, with an address in the query.
    if (/^[\w.-]*(:\d+)?[?#,]/.test(user) || user.startsWith("[redacted:")) continue;
    const name = colon < 0 ? user : user.slice(0, colon);
    const nameIsToken = name.length >= 20 && /^[\w-]+$/.test(name) && /\d/.test(name);
    if (!nameIsToken && (colon < 0 || isPlaceholder(user.slice(colon + 1)))) continue;
    const start = index + 3 + (nameIsToken ? 0 : colon + 1);
    yield { start, end: index + 3 + userEnd, kind: "url-credentials" };
  }
}

/** Secrets that are known by their place in a URL, a header or a command. */
export const CREDENTIAL_RULES: readonly Rule[] = [
  urlCredentials,
  // A password with a slash in it, which is not a valid URL but is often written.
  patternRule(
    "url-credentials",
    /:\/\/[\w.-]{1,64}:(?!\d{1,5}[/?#])([^\s/@:"<>`]{0,64}\/[^\s@:"<>`]{0,64})(?=@[\w-])/g,
    (password) => !/^[$<{]/.test(password),
  ),
  patternRule(
    "url-credentials",
    /[?&](?:sig|X-Amz-Signature|X-Goog-Signature)=([\w%+/=-]{16}[\w%+/=-]*)/gi,
    isReal,
  ),
  patternRule(
    "authorization",
    /authorization\\?["']?\]?[ \t]{0,8}[:=,][ \t]{0,8}\\?["'`]?(?:bearer|basic|token|negotiate|ntlm|bot|api-?key) {1,8}([\w.~+/=:-]*[\w~+/=-])/gi,
    (value) =>
      isReal(value) &&
      (isOpaque(value) || /^.{12}|[a-z][A-Z]/.test(value)) &&
      !/^([A-Z_]+|authentication|credentials?)$/.test(value),
  ),
  patternRule(
    "authorization",
    /authorization\\?["']?[ \t]{0,8}[:=][ \t]{0,8}\\?["']?([\w~+/=-]{16}[\w.~+/=-]*)/gi,
    (value) => isReal(value) && /\d/.test(value) && !value.startsWith("AWS4-"),
  ),
  patternRule(
    "authorization",
    /\bBearer ([\w~+/=-]{20}[\w.~+/=-]*)/g,
    (value) => isReal(value) && /\d/.test(value),
  ),
  patternRule("authorization", /(?:\bSignature=|\bresponse=")([\da-f]{32}[\da-f]*)/g),
  patternRule("cookie", /\bCookie: {0,4}([\w.-]{1,64}=[^\s"'`;]{8}[^\r\n"'`]*)/g, (value) =>
    isReal(value.slice(value.indexOf("=") + 1)),
  ),
  patternRule(
    "password",
    /\bcurl [^\n]{0,200}?(?<= )(?:-u|--user)[ =]?["']?[^\s:"']{0,64}:([^\s"'`]+)/g,
    isReal,
  ),
  patternRule("password", /<(?:password|secret|apiKey|token)>([^<\s]{1,256})(?=<\/)/gi, isReal),
];
