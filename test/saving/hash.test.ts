import { createHash, randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { sha256 } from "../../src/support/hash.js";
import { shortSha256 } from "../../src/support/short-sha256.js";

const byNode = (content: string | Uint8Array): string =>
  createHash("sha256").update(content).digest("hex");

test("our own SHA-256 agrees with Node's at every length", () => {
  for (let length = 0; length <= 2000; length++) {
    const bytes = randomBytes(length);
    expect(shortSha256(bytes), bytes.toString("hex")).toBe(byNode(bytes));
  }
});

test("a text has the same hash before and after node:crypto takes over", () => {
  const text = "naïve 📸 \ud800";
  for (let times = 0; times < 100; times++) expect(sha256(text)).toBe(byNode(text));
});
