import { createHash } from "node:crypto";
import { shortSha256 } from "./short-sha256.js";

// Loading node:crypto takes a tenth of a hook's time, and many runs hash only a few names.
let bytesWithoutCrypto = 1500;

export function sha256(content: string | Uint8Array): string {
  // Even an empty text takes a block of 64 bytes.
  bytesWithoutCrypto -= content.length + 64;
  return bytesWithoutCrypto >= 0
    ? shortSha256(typeof content === "string" ? Buffer.from(content) : content)
    : createHash("sha256").update(content).digest("hex");
}
