import { isPlaceholder } from "./placeholders.js";
import { patternRule, whenSeen, type Rule, type Span } from "./spans.js";

const isReal = (value: string): boolean => !isPlaceholder(value);

/** The password in `scheme://user:password@host`, or a token that stands in for both. */
function* urlCredentials(text: string): Generator<Span> {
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

const hasDigit = (value: string): boolean => isReal(value) && /\d/.test(value);

/** Not a word or a constant's name, which is what follows "Bearer" in prose. */
function isOpaque(value: string): boolean {
  const isWord = /^([A-Z_]+|[A-Z]?[a-z]{1,11}|authentication)$/.test(value);
  return isReal(value) && !isWord;
}

const IN_URLS = whenSeen(/:\/\//, [
  urlCredentials,
  // A password with a slash in it, which is not a valid URL but is often written.
  patternRule(
    "url-credentials",
    /:\/\/[\w.-]{1,64}:(?!\d{1,5}[/?#])([^\s/@:"<>`]{0,64}\/[^\s@:"<>`]{0,64})(?=@[\w-])/g,
    (password) => !/^[$<{]/.test(password),
  ),
  // A URL that was cut short before its `@`.
  patternRule(
    "url-credentials",
    /:\/\/[\w.%+-]{0,64}:(?!\d{1,5}[/?#…])([^\s/@"<>`…]{1,256})(?=…)/g,
    isReal,
  ),
  patternRule(
    "url-credentials",
    /[?&](?:sig|X-Amz-Signature|X-Goog-Signature)=([\w%+/=-]{16}[\w%+/=-]*)/gi,
    isReal,
  ),
]);

const IN_HEADERS = whenSeen(/authorization|bearer |cookie:/i, [
  patternRule(
    "authorization",
    /authorization\\?["']?\]?[ \t]{0,8}[:=,][ \t]{0,8}\\?["'`]?(?:bearer|basic|token|negotiate|ntlm|bot|api-?key) {1,8}([\w.~+/=:-]*[\w~+/=-])/gi,
    isOpaque,
  ),
  patternRule(
    "authorization",
    /authorization\\?["']?[ \t]{0,8}[:=][ \t]{0,8}\\?["']?(?!AWS4-)([\w~+/=-]{12}[\w.~+/=-]*)/gi,
    (value) => hasDigit(value) && !/^[a-z]+\d?(-[a-z]+)+\.?$/i.test(value),
  ),
  patternRule("authorization", /\bBearer ([\w~+/=-]{20}[\w.~+/=-]*)/g, hasDigit),
  patternRule("authorization", /(?:\bSignature=|\bresponse=")([\da-f]{32}[\da-f]*)/g),
  patternRule("cookie", /\b[Cc]ookie: {0,4}([\w.-]{1,64}=[^\s"'`;]{8}[^\r\n"'`]*)/g, (value) =>
    isReal(value.slice(value.indexOf("=") + 1)),
  ),
]);

const IN_COMMANDS = whenSeen(
  /curl |mysql|sshpass |login |configure set |config set |redis-cli |secret set /,
  [
    patternRule(
      "password",
      /\bcurl [^\n]{0,200}?(?<= )(?:-u|--user)[ =]?["']?[^\s:"']{0,64}:([^\s"'`]+)/g,
      isReal,
    ),
    patternRule("password", /\bmysql[a-z]{0,5} [^\n|;&]{0,200}?(?<= )-p["']?([^\s"'`]+)/g, isReal),
    patternRule("password", /\bsshpass -p ?["']?([^\s"'`]+)/g, isReal),
    patternRule(
      "password",
      /\b(?:docker|podman|buildah|nerdctl|skopeo|oras|registry|az|oc|cf) login [^\n|;&]{0,200}?(?<= )(?:-p[ =]?|--password[ =])["']?((?<=["'])[^\n"']+|[^\s"'`]+)/g,
      isReal,
    ),
    patternRule("password", /\bredis-cli [^\n|;&]{0,200}?(?<= )-a ["']?([^\s"'`]+)/g, isReal),
    patternRule(
      "secret",
      /\bconfig(?:ure)? set [^\n|;&]{0,200}?(?:secret_access_key|token|password|_auth|api[_-]?key) {1,8}["']?([^\s"'`-][^\s"'`]{7}[^\s"'`]*)/gi,
      isReal,
    ),
    patternRule(
      "secret",
      /\bgh secret set [^\n|;&]{0,200}?(?<= )(?:-b|--body)[ =]["']?((?<=["'])[^\n"']+|[^\s"'`]+)/g,
      isReal,
    ),
    // A .netrc file.
    patternRule(
      "password",
      /\bmachine \S{1,200}\s{1,20}login \S{1,200}\s{1,20}password ([^\s"'`]+)/g,
      isReal,
    ),
  ],
);

const IN_YAML_BLOCKS = whenSeen(/: [|>]/, [
  patternRule(
    "secret",
    /(?:password|secret|token|api[_-]?key): [|>][+-]?\r?\n {1,40}(\S{1,4096})(?=\r?\n|$)/gi,
    isReal,
  ),
]);

// Docker's config.json and Kubernetes' kubeconfig hold credentials in base 64.
const IN_CONFIG_FILES = whenSeen(/auth\\?"|key-data|dockerc/, [
  patternRule(
    "secret",
    /"auth\\?"[ \t]{0,8}:[ \t]{0,8}\\?"([A-Za-z\d+/]{4}[A-Za-z\d+/=]*)(?=\\?"|…|$)/g,
    (value) => /^[ -~]*:/.test(Buffer.from(value, "base64").toString("latin1")),
  ),
  patternRule(
    "secret",
    /(?:client-key-data|\.dockerconfigjson|\.dockercfg)\\?["']?:\s{0,40}\\?["']?([A-Za-z\d+/]{16}[A-Za-z\d+/=]*)/g,
  ),
]);

const IN_XML = whenSeen(/<\//, [
  patternRule("password", /<(?:password|secret|apiKey|token)>([^<\s]{1,256})(?=<\/)/gi, isReal),
]);

/** Secrets that are known by their place. */
export const CREDENTIAL_RULES: readonly Rule[] = [
  IN_URLS,
  IN_HEADERS,
  IN_COMMANDS,
  IN_YAML_BLOCKS,
  IN_CONFIG_FILES,
  IN_XML,
];
