import { crc32 } from "node:zlib";
import { INDEX_VERSION } from "./keys.js";

const headerOf = (body: string | Buffer): string => `${INDEX_VERSION} ${crc32(body)}`;

/** JSON under a line with the index's version and a checksum, for a file derived from the log. */
export function toCheckedJson(value: unknown): string {
  const body = JSON.stringify(value);
  return `${headerOf(body)}\n${body}`;
}

/** Undefined when the content is empty, damaged or of another version. */
export function fromCheckedJson(content: string | Buffer): unknown {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  const end = bytes.indexOf("\n");
  const body = bytes.subarray(end + 1);
  if (body.length === 0 || bytes.toString("latin1", 0, end) !== headerOf(body)) return undefined;
  return JSON.parse(body.toString());
}
