import { createHash, randomBytes } from "node:crypto";

/** Hex digits shifted to k–z, so that an id never looks like a commit hash. */
function toLetters(bytes: Buffer): string {
  return bytes
    .toString("hex", 0, 8)
    .replace(/./g, (digit) => String.fromCharCode(107 + parseInt(digit, 16)));
}

export function newId(): string {
  return toLetters(randomBytes(8));
}

/** The same parts always give the same id, so that importing twice adds nothing. */
export function derivedId(...parts: (string | Uint8Array)[]): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(`${Buffer.byteLength(part)}:`).update(part);
  return toLetters(hash.digest());
}
