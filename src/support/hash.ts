import { createHash } from "node:crypto";
import { sha256 as inJavaScript } from "@noble/hashes/sha2";

// Loading node:crypto takes a tenth of a hook's time, and many runs hash only a few names.
let bytesWithoutCrypto = 1500;

export function sha256(content: string | Uint8Array): string {
  // Even an empty text takes a block of 64 bytes.
  bytesWithoutCrypto -= content.length + 64;
  return bytesWithoutCrypto >= 0
    ? Buffer.from(inJavaScript(Buffer.from(content))).toString("hex")
    : createHash("sha256").update(content).digest("hex");
}
