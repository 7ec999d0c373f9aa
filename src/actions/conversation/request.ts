import { isUtf8 } from "node:buffer";
import { CHECKPOINT_NAME, CONVERSATION_ID } from "../../entry/fields/conversation.js";
import { quoted, Refusal } from "../../formats/conversations/refusal.js";
import { formatBytes } from "../../support/text.js";

export const MAX_REQUEST_BYTES = 8 * 2 ** 20;
const MAX_DOCUMENT_BYTES = 4 * 2 ** 20;
const MAX_CONVERSATIONS = 32;

export const PLACEHOLDER = "@CHECKPOINT@";

export interface Request {
  checkpointName: string;
  checkpoint: string;
  /** A base is `absent` or `sha256:<hex>`. */
  indexBase: string;
  conversations: { id: string; base: string; document: string }[];
}

const BASE = /^(absent|sha256:[0-9a-f]{64})$/;

const HEADERS = new Map([
  ["conversation_continuity_request", [/^1$/, "1"]],
  ["boundary", [/^[0-9a-f]{16,64}$/, "16 to 64 lowercase hex digits"]],
  ["checkpoint_name", [CHECKPOINT_NAME, "a name such as 2026-07-21T143000-0700-claude.md"]],
  ["index_base", [BASE, "absent or sha256:<hex>"]],
] as [string, [RegExp, string]][]);

export function invalid(reason: string, details: string[] = []): never {
  throw new Refusal("invalid-request", reason, { details });
}

export function parseRequest(bytes: Buffer): Request {
  if (bytes.length > MAX_REQUEST_BYTES) {
    invalid(`the request is larger than the limit of ${formatBytes(MAX_REQUEST_BYTES)}`);
  }
  if (!isUtf8(bytes) || bytes.includes(0)) invalid("the request must be UTF-8 with no NUL");
  if (bytes.includes(13)) invalid("the request holds a carriage return; end its lines with LF");
  const text = bytes.toString().replace(/^\ufeff/, "");
  const split = text.indexOf("\n\n");
  if (split < 0) invalid("the request must be headers, a blank line, then documents");
  const { headers, bases } = parseHeaders(text.slice(0, split).split("\n"));
  const header = (name: string): string =>
    headers.get(name) ?? invalid(`the header '${name}' is missing`);
  for (const name of HEADERS.keys()) header(name);
  checkIds(bases.map(({ id }) => id));
  const parts = parseParts(text.slice(split + 1), header("boundary"));
  const take = (name: string): string => {
    const document = parts.get(name) ?? invalid(`the part '${name}' is missing`);
    parts.delete(name);
    return document;
  };
  const checkpoint = take("checkpoint");
  const conversations = bases.map(({ id, base }) => {
    const document = take(`conversation ${id}`);
    if (!document.includes(PLACEHOLDER)) invalid(`the conversation '${id}' lacks ${PLACEHOLDER}`);
    return { id, base, document };
  });
  for (const name of parts.keys()) invalid(`no header declares the part ${quoted(name)}`);
  const [checkpointName, indexBase] = [header("checkpoint_name"), header("index_base")];
  return { checkpointName, checkpoint, indexBase, conversations };
}

export function checkIds(ids: readonly string[]): void {
  if (ids.length === 0 || ids.length > MAX_CONVERSATIONS) {
    invalid(`there must be 1 to ${MAX_CONVERSATIONS} conversations, not ${ids.length}`);
  }
  for (const [at, id] of ids.entries()) {
    if (!CONVERSATION_ID.test(id)) invalid(`${quoted(id)} is not a conversation id`);
    if (ids.indexOf(id) < at) invalid(`the conversation '${id}' is given twice`);
  }
}

interface Headers {
  headers: Map<string, string>;
  bases: { id: string; base: string }[];
}

function parseHeaders(lines: string[]): Headers {
  const { headers, bases }: Headers = { headers: new Map(), bases: [] };
  for (const line of lines) {
    const [, name = "", given = ""] = /^([^:]+):([^]*)$/.exec(line) ?? [];
    const value = given.trim();
    if (name === "conversation") {
      const [id = "", base = "", ...rest] = value.split(/ +/, 3);
      if (!BASE.test(base) || rest.length > 0) {
        invalid(`${quoted(line)} must give an id, then absent or sha256:<hex>`);
      }
      bases.push({ id, base });
      continue;
    }
    const [pattern, wanted] = HEADERS.get(name) ?? invalid(`the header ${quoted(line)} is unknown`);
    if (headers.has(name)) invalid(`the header '${name}' is repeated`);
    if (!pattern.test(value)) invalid(`${name} must be ${wanted}, not ${quoted(value)}`);
    headers.set(name, value);
  }
  return { headers, bases };
}

/** `body` starts with a line feed, as each marker does. */
function parseParts(body: string, boundary: string): Map<string, string> {
  const [before = "", ...pieces] = body.split(`\n--${boundary} `);
  if (before.trim() !== "") invalid("there is text before the first part, or the boundary differs");
  const [end, ...after] = (pieces.pop() ?? "").split("\n");
  if (end !== "end--") invalid(`the last marker must be '--${boundary} end--'`);
  if (after.some((line) => line.trim() !== "")) invalid("there is text after the end marker");
  const parts = new Map<string, string>();
  for (const piece of pieces) {
    const [, name = "", document = ""] =
      /^(checkpoint|conversation [^\n]+)--\n([^]*)$/.exec(`${piece}\n`) ??
      invalid(`the marker ${quoted(piece.split("\n", 1).join())} is not expected here`);
    if (parts.has(name)) invalid(`the part ${quoted(name)} is repeated`);
    if (document.trim() === "") invalid(`the part ${quoted(name)} is empty`);
    if (Buffer.byteLength(document) > MAX_DOCUMENT_BYTES) {
      invalid(`the part ${quoted(name)} is larger than ${formatBytes(MAX_DOCUMENT_BYTES)}`);
    }
    parts.set(name, document);
  }
  return parts;
}
