import { isPlaceholder } from "./placeholders.js";

export interface Assignment {
  /** The whole name, such as `DB_PASSWORD` or `--token`. */
  name: string;
  isPassword: boolean;
  operator: string;
  value: string;
  /** The few characters after the value. */
  after: string;
}

const NOT_A_VALUE =
  /^(true|false|null|nil|none|undefined|yes|no|on|off|str|string|text|bytes|number|int|bool|boolean|any|unknown|required|optional|missing|empty|unset|set|hidden|expired|invalid|valid|rotated|revoked|reset|changed|unchanged|include|omit|inherit|same-origin|read|write|await|new|ok|done|fixed|bcrypt|argon2(id)?|sha-?\d+|base64|varchar.*)$/i;
const PATH =
  /^(\.{1,2}\/|~\/|\/([a-z.]{2,16}|Users)(\/|$)|[A-Za-z]:\\|\w+:\/\/|[\w./-]+\/[\w.-]+\.[a-z]{2,4}$)/;
const EXPRESSION = /^[!&*(]*[A-Za-z_$][\w$]*((?:\??\.|::|->)[A-Za-z_$][\w$]*)*([([<]|$)/;
const FROM_ENVIRONMENT = /^(process\.env|os\.environ|os\.getenv)\b/i;
const CONSTANT = /^[A-Z]+(_[A-Z]+)+$/;
const CAMEL_CASE = /^[a-z]+\d*([A-Z][a-z]{2,20}|Id)+$/;
const TYPE_NAME = /^([A-Z][a-z]{2,20})+$/;
// A cache key or a public key is no secret.
const ANY_KEY =
  /^(?!.*(secret|api|access|private|account|auth|sign|encrypt|master|license)).*_key/i;

const isEnvironmentName = (name: string): boolean =>
  /^[A-Z][A-Z\d]*(_[A-Z\d]+)+$|^[A-Z]{5,}$/.test(name);
const isProse = (operator: string): boolean => /is|was|\|/i.test(operator);
const hasDigit = (value: string): boolean => /\d/.test(value);

function couldBeSecret({ name, isPassword, value }: Assignment): boolean {
  if (value.length < 3 || isPlaceholder(value) || FROM_ENVIRONMENT.test(value)) return false;
  if (NOT_A_VALUE.test(value) || PATH.test(value)) return false;
  if (isPassword || /token/i.test(name) || !ANY_KEY.test(name)) return true;
  const looksRandom =
    /^[\w+/=-]{16}/.test(value) && /\d[A-Za-z]/.test(value) && /[g-z]/i.test(value);
  return looksRandom && isEnvironmentName(name) && !/PUBLIC|CACHE/.test(name);
}

export function isSecretLiteral(assignment: Assignment): boolean {
  const { name, isPassword, operator, value } = assignment;
  // The quote may close a string that ends in the name, as in `"Password: " + input`.
  if (!couldBeSecret(assignment) || /^[\s,;)]/.test(value) || CONSTANT.test(value)) return false;
  if (operator === " | ") return isPassword && hasDigit(value);
  if (isPassword) return !/^(enter|confirm|your|invalid|must) /i.test(value);
  if (isProse(operator)) return hasDigit(value) && value.length >= 8;
  if (value.includes(" ")) return /secret/i.test(name);
  // A lexer has tokens too.
  const mayBeLexical = /token$/i.test(name) && !isEnvironmentName(name);
  return !mayBeLexical || value.length >= (hasDigit(value) ? 6 : 16);
}

/** Without quotes, a value may as well be a word of prose or an expression. */
export function isSecretWord(assignment: Assignment): boolean {
  const { name, isPassword, operator, value } = assignment;
  const isSyntax = /^([{[(=>|]|--|-.{0,15}$)/.test(value);
  if (!couldBeSecret(assignment) || isSyntax) return false;
  if (operator === "=" && isEnvironmentName(name)) return true;
  if (isCode(assignment)) return false;
  const isQuantity = /^[\d.,:-]+[a-z%]{0,3}$/i.test(value);
  if (isQuantity) return /^\d+$/.test(value) && value.length >= (isPassword ? 4 : 12);
  if (isProse(operator)) {
    const isCompound = /^[a-z\d]+-[a-z]+$/i.test(value);
    return hasDigit(value) && !isCompound && value.length >= (isPassword ? 6 : 16);
  }
  if (!hasDigit(value)) return isSecretOfLetters(assignment);
  return value.length >= (isPassword || operator === "=" ? 4 : /token$/i.test(name) ? 8 : 6);
}

function isCode({ name, isPassword, value, after }: Assignment): boolean {
  if (CONSTANT.test(value) || value.toLowerCase() === name.toLowerCase()) return true;
  if (isPassword && hasDigit(value))
    return !!EXPRESSION.exec(value)?.[2] && /^[)\],]/.test(after) && !/\d[([]/.test(value);
  const [, member, call] = EXPRESSION.exec(value) ?? [];
  if (call || (member && !/\d[A-Za-z]|\d{3}/.test(value))) return true;
  if (isEnvironmentName(name)) return false;
  if (/token$/i.test(name) && TYPE_NAME.test(value)) return true;
  if (/^[a-z_]+_(password|token|secret|key)$/.test(value)) return true;
  return (
    CAMEL_CASE.test(value) && (!isPassword || /Pass(word)?$/.test(value) || /^[,;)]/.test(after))
  );
}

/** With no digit, it is a secret only if it is long, is odd, or stands where no sentence would. */
function isSecretOfLetters({ name, isPassword, operator, value, after }: Assignment): boolean {
  if (/^[A-Za-z]{16}|[a-z][!@#$%^&*+]+[a-z]/i.test(value)) return true;
  if (isPassword && /secret|passw/i.test(value)) return true;
  if (operator === "=") return !/^[,)]/.test(after) && (isPassword || value.length >= 8);
  if (!/^(\r?\n|$)/.test(after)) return false;
  return isPassword || (operator !== " " && (/secret$/i.test(name) || isEnvironmentName(name)));
}
