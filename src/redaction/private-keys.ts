import { whenSeen, type Span } from "./spans.js";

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
export const privateKeys = whenSeen(/PRIVATE KEY/, [find]);

function* find(text: string): Generator<Span> {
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
