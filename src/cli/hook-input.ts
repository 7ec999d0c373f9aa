import { fstatSync } from "node:fs";
import { MAX_RESPONSE_BYTES } from "../entry/limits.js";
import { UserError } from "../support/errors.js";
import { readLimited } from "../support/files.js";
import { tryParseJson } from "../support/json.js";
import { formatBytes } from "../support/text.js";

const LABEL = "the hook's input";
// Trying every chunk of a long payload would take quadratic time.
const MAX_EARLY_PARSES = 8;

/** Reads standard input until it ends, holds a whole JSON object, or is silent for too long. */
export function readHookInput(timeoutMs: number): Promise<Buffer> {
  const input = fstatSync(0);
  if (input.isCharacterDevice()) return Promise.resolve(Buffer.alloc(0));
  if (input.isFile()) return Promise.resolve(readLimited(0, MAX_RESPONSE_BYTES, LABEL));
  const { stdin } = process;
  const chunks: Buffer[] = [];
  let [size, parses] = [0, 0];
  let timer: NodeJS.Timeout | undefined;
  return new Promise<Buffer>((resolve, reject) => {
    const finish = (): void => resolve(Buffer.concat(chunks));
    // On a busy machine the timer is served before input that is already waiting.
    timer = setTimeout(() => {
      const before = size;
      setImmediate(() => size === before && finish());
    }, timeoutMs);
    stdin.on("end", finish).on("error", finish);
    stdin.on("data", (chunk: Buffer) => {
      timer?.refresh();
      chunks.push(chunk);
      if ((size += chunk.length) > MAX_RESPONSE_BYTES) {
        reject(
          new UserError(`${LABEL} is larger than the limit of ${formatBytes(MAX_RESPONSE_BYTES)}`),
        );
      } else if (/}\s*$/.test(chunk.subarray(-4).toString()) && parses++ < MAX_EARLY_PARSES) {
        if (tryParseJson(Buffer.concat(chunks).toString()) !== undefined) finish();
      }
    });
  }).finally(() => {
    clearTimeout(timer);
    stdin.destroy();
  });
}
