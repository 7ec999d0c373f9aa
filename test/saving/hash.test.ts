import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { sha256 } from "../../src/support/hash.js";

const byNode = (content: string | Uint8Array): string =>
  createHash("sha256").update(content).digest("hex");

test("a text has the same hash before and after node:crypto takes over", () => {
  const text = "naïve 📸 \ud800";
  for (let times = 0; times < 100; times++) expect(sha256(text)).toBe(byNode(text));
});
