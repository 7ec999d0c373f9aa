import { isUtf8 } from "node:buffer";
import type { Entry } from "../entry/schema.js";
import { decodeText } from "../support/text.js";

/** An entry as `show --json` prints it. JSON cannot hold other bytes than UTF-8, hence base64. */
export function withResponse({
  entry,
  response,
}: {
  entry: Entry;
  response: Buffer | null;
}): Entry & { response?: string; responseBase64?: string } {
  if (!response) return entry;
  if (isUtf8(response)) return { ...entry, response: response.toString() };
  return { ...entry, response: decodeText(response), responseBase64: response.toString("base64") };
}
