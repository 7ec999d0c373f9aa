import { isSecretLiteral, isSecretWord } from "./assigned-values.js";
import { whenSeen, type Span } from "./spans.js";

const PASSWORD = String.raw`pass(?:word|wd|phrase)|(?<![a-z])(?:pwd|(?<=_)pass)`;
const SECRET = String.raw`secret(?:[_-]?key(?:[_-]?base)?)?|(?:api|access|private|account|auth|signing|encryption|master|license)[_ -]?key|token|credentials?|(?<=_)(?:auth|key)`;
const STAGE = String.raw`(?:\d|_(?:prod|production|staging|dev|test|old|new|value))?`;
// The name may be quoted, escaped, indexed or emphasised, and a type may follow it.
const NAME_END = String.raw`(?:\\?["'\x60]\]?|\*\*)?(?:: ?(?:string|str|String)(?= ?=))?`;
const OPERATOR = String.raw`[ \t]{0,40}(?::=|=>|=(?![=~])|:(?![:/])(?:\*\*(?= ))?)[ \t]{0,40}| (?:is|was|\|) | `;
const ASSIGNMENT = new RegExp(`(?:(${PASSWORD})|${SECRET})${STAGE}${NAME_END}(${OPERATOR})`, "gi");

const QUOTE = /\\?["'`]/y;
const BARE = /[^\s"'`]*/y;
const MAX_QUOTED_LENGTH = 4096;

/** Values given to names such as `password` and `API_KEY`, in settings, code, commands and prose. */
export const assignments = whenSeen(/pass|pwd|secret|key|token|credential|_auth/i, [find]);

function* find(text: string): Generator<Span> {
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

/** The inside of a string that opens at `at` and closes, or is cut short, on the same line. */
function quotedAt(text: string, at: number): { start: number; end: number } | undefined {
  const quote = matchAt(QUOTE, text, at);
  if (!quote) return undefined;
  const start = at + quote.length;
  for (let end = start; end < start + MAX_QUOTED_LENGTH && (text[end] ?? "\n") !== "\n"; end++) {
    if (text.startsWith(quote, end)) return { start, end };
    if (text[end] === "…" && (text[end + 1] ?? "\n") === "\n") return { start, end };
    if (text[end] === "\\") end++;
  }
  return undefined;
}

/** Leaves out the punctuation around a value, and the next setting of a URL or connection string. */
function trimBare(text: string, start: number, runEnd: number, name: string): number {
  const head = text.slice(start, Math.min(runEnd, start + 200));
  const next = head.search(/[?&]/.test(name) ? /&|\\n/ : /[;&,][A-Za-z_]+=|\\n/);
  let end = next < 0 ? runEnd : start + next;
  for (let left = 8; left > 0 && end > start && ".,;)}]\\".includes(text[end - 1] ?? ""); left--)
    end--;
  return /^\.+$/.test(head) ? runEnd : end;
}
