// Each cut falls between words where it can, since half of a secret would get past redaction.

const LINE_BREAK = /\r\n|[\n\r\v\f\u0085\u2028\u2029]/;
const MAX_WORD_LENGTH = 400;

export const linesOf = (text: string): string[] => text.split(LINE_BREAK);

/** The start of a text, with an ellipsis when there was more. */
export function startOf(text: string, limit: number): string {
  if (text.length <= limit) return text;
  let end = Math.max(0, Math.floor(limit) - 1);
  const floor = Math.max(end / 2, end - MAX_WORD_LENGTH);
  for (let at = end; at > floor; at--) {
    if (text.charCodeAt(at) > 32) continue;
    end = at;
    break;
  }
  return `${copy(text.slice(0, end).replace(/[\ud800-\udbff]$/, "")).trimEnd()}…`;
}

/** The end of a text, with an ellipsis when there was more. It starts at a line where one is near. */
export function endOf(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const end = text.slice(text.length - Math.max(0, Math.floor(limit) - 1));
  const near = end.slice(0, Math.min(end.length / 2, MAX_WORD_LENGTH));
  const start = near.includes("\n") ? near.indexOf("\n") : near.indexOf(" ");
  return `…${copy(end.slice(Math.max(0, start)).replace(/^[\udc00-\udfff]/, ""))}`;
}

/** The start and the end of a text. `share` of the room goes to the start. */
export function endsOf(text: string, limit: number, share = 0.7): string {
  if (text.length <= limit) return text;
  const [start, end] = [startOf(text, limit * share), endOf(text, limit * (1 - share) - 3)];
  return `${start.replace(/…$/, "")}\n[…]\n${end.replace(/^…[ \n]?/, "")}`;
}

/** A slice would keep the whole of a long text in memory. */
const copy = (slice: string): string => Buffer.from(slice).toString();
