import { isPlaceholder } from "./placeholders.js";
import type { Span } from "./spans.js";

const PASSWORD = String.raw`pass(?:word|wd|phrase)|(?<![a-z])(?:pwd|(?<=_)pass)`;
const SECRET = String.raw`secret(?:[_-]?key(?:[_-]?base)?)?|(?:api|access|private|account|auth|signing|encryption|master|license)[_ -]?key|token|credentials?|(?<=_)auth`;
// The name may be quoted, escaped, indexed or emphasised, and a type may follow it.
const NAME_END = String.raw`(?:\\?["'\x60]\]?|\*\*)?(?:: ?(?:string|str|String)(?= ?=))?`;
const OPERATOR = String.raw`[ \t]{0,40}(?::=|=>|=(?![=~])|:(?![:/])(?:\*\*(?= ))?)[ \t]{0,40}| (?:is|was) | `;
const ASSIGNMENT = new RegExp(`(?:(${PASSWORD})|${SECRET})${NAME_END}(${OPERATOR})`, "gi");

const QUOTE = /\\?["'`]/y;
const BARE = /[^\s"'`]*/y;
const LONGEST_QUOTED = 4096;

const NOT_A_VALUE =
  /^(true|false|null|nil|none|undefined|yes|no|on|off|str|string|text|bytes|number|int|bool|boolean|any|unknown|required|optional|missing|empty|unset|set|hidden|expired|invalid|valid|rotated|revoked|reset|changed|unchanged|include|omit|inherit|same-origin|read|write|await|new|ok|done|fixed)$/i;
const PATH =
  /^(\.{1,2}\/|~\/|\/(?:[a-z.]{2,16}|Users)(\/|$)|[A-Za-z]:\\|\w+:\/\/|[\w./-]+\/[\w.-]+\.[a-z]{2,4}$)/;
const EXPRESSION = /^[!&*(]*[A-Za-z_$][\w$]*((\??\.|::|->)[A-Za-z_$][\w$]*)*([([<]|$)/;

interface Assignment {
  /** The whole name, such as `DB_PASSWORD` or `--token`. */
  name: string;
  isPassword: boolean;
  operator: string;
  value: string;
  /** The few characters after the value. */
  after: string;
}

/** Values given to names such as `password` and `API_KEY`, in settings, code, commands and prose. */
export function* assignments(text: string): Generator<Span> {
  let done = 0;
  let bareEnd = 0;
  if (text.search(ASSIGNMENT) < 0) return;
  for (const { index, 0: found, 1: password, 2: operator = "" } of text.matchAll(ASSIGNMENT)) {
    if (index < done) continue;
    const before = /[\w?&-]*$/.exec(text.slice(Math.max(0, index - 40), index))?.[0] ?? "";
    const name = before + (/^[\w-]*/.exec(found)?.[0] ?? "");
    if (operator === " " && !name.startsWith("--")) continue;
    const at = index + found.length;
    const quoted = quotedAt(text, at);
    const start = quoted?.start ?? at + (matchAt(QUOTE, text, at)?.length ?? 0);
    // Many names in one long run share its end, which is found once.
    if (!quoted && bareEnd <= start) bareEnd = start + (matchAt(BARE, text, start)?.length ?? 0);
    const end = quoted?.end ?? trimBare(text, start, bareEnd, name);
    const assignment = {
      name,
      isPassword: password !== undefined,
      operator,
      value: text.slice(start, Math.min(end, start + 200)),
      after: text.slice(end, end + 3),
    };
    if (!(quoted ? isSecretLiteral(assignment) : isSecretWord(assignment))) continue;
    done = end;
    yield { start, end, kind: password ? "password" : "secret" };
  }
}

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

/** The inside of a string that opens at `at` and closes on the same line. */
function quotedAt(text: string, at: number): { start: number; end: number } | undefined {
  const quote = matchAt(QUOTE, text, at);
  if (!quote) return undefined;
  const start = at + quote.length;
  for (let end = start; end < start + LONGEST_QUOTED && (text[end] ?? "\n") !== "\n"; end++) {
    if (text.startsWith(quote, end)) return { start, end };
    if (text[end] === "\\") end++;
  }
  return undefined;
}

/** Leaves out the punctuation around a value, and the next setting of a URL or connection string. */
function trimBare(text: string, start: number, runEnd: number, name: string): number {
  const head = text.slice(start, Math.min(runEnd, start + 200));
  const next = head.search(/[?&]/.test(name) ? /&|\\n/ : /[;&,][A-Za-z_]+=|\\n/);
  let end = next < 0 ? runEnd : start + next;
  for (let most = 8; most > 0 && end > start && ".,;)}]\\".includes(text[end - 1] ?? ""); most--)
    end--;
  return /^\.+$/.test(head) ? runEnd : end;
}

function couldBeSecret({ value }: Assignment): boolean {
  return (
    value.length >= 3 && !isPlaceholder(value) && !NOT_A_VALUE.test(value) && !PATH.test(value)
  );
}

const isEnvironmentName = (name: string): boolean =>
  /^[A-Z][A-Z\d]*(_[A-Z\d]+)+$|^[A-Z]{5,}$/.test(name);
const isProse = (operator: string): boolean => /is|was/i.test(operator);

function isSecretLiteral(assignment: Assignment): boolean {
  const { name, isPassword, operator, value } = assignment;
  // The quote closes a string that ends in the name, as in `"Password: " + input`.
  if (!couldBeSecret(assignment) || /^[\s,;)]/.test(value)) return false;
  if (/^[A-Z]+(_[A-Z]+)+$|^(process\.env|os\.environ)\b/.test(value)) return false;
  if (isPassword) return !/^(enter|confirm|the|your|invalid|must) /i.test(value);
  if (isProse(operator)) return /\d/.test(value) && value.length >= 8;
  // A lexer has tokens too.
  if (/token$/i.test(name) && !isEnvironmentName(name)) {
    return !value.includes(" ") && (value.length >= 16 || (value.length >= 6 && /\d/.test(value)));
  }
  return /secret/i.test(name) || !value.includes(" ");
}

/** Without quotes, a value may as well be a word of prose or an expression. */
function isSecretWord(assignment: Assignment): boolean {
  const { name, isPassword, operator, value, after } = assignment;
  if (
    !couldBeSecret(assignment) ||
    /^[-{[(=>|]/.test(value.length < 20 ? value : value.replace(/^-(?!-)/, ""))
  )
    return false;
  const expression = EXPRESSION.exec(value);
  const hasDigit = /\d/.test(value);
  const isCall = !!expression?.[3] && !/\d/.test(expression[0].slice(-2));
  const isMember = !!expression?.[1] && !/\d[A-Za-z]|\d{3}/.test(value);
  if (operator === "=" && isEnvironmentName(name)) return !/^(process\.env|os\.)/.test(value);
  if (isCall || isMember) return false;
  if (/^[\d.,:-]+[a-z%]{0,3}$/i.test(value))
    return value.length >= (isPassword ? 4 : 12) && /^\d+$/.test(value);
  if (isProse(operator))
    return (
      hasDigit &&
      value.length >= (isPassword ? 6 : 16) &&
      !/^[a-z\d]+-[a-z]+$|^sha-?\d+$/i.test(value)
    );
  if (hasDigit) return value.length >= (isPassword || operator === "=" ? 4 : 8);
  // Letters alone: a name from code, a word, or a weak password.
  if (
    /(^|[a-z])(Password|Token|Secret|Key)$|_(password|token|secret|key)$/i.test(value) &&
    /_|^[a-z]+[A-Z]/.test(value) &&
    !isEnvironmentName(name)
  )
    return false;
  if (/^[A-Z]+(_[A-Z]+)+$/.test(value) || value.toLowerCase() === name.toLowerCase()) return false;
  if (/^[A-Za-z]{20}/.test(value) || /[a-z][!@#$%^&*+]+[a-z]/i.test(value)) return true;
  if (operator === "=") return !/^[,)]/.test(after) && (isPassword || value.length >= 8);
  const endsLine = /^(\r?\n|$)/.test(after);
  if (operator === " ") return isPassword && endsLine;
  return endsLine && (isPassword || /secret$/i.test(name) || isEnvironmentName(name));
}
