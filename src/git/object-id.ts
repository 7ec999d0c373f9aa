import { createHash } from "node:crypto";
import type { Repository } from "./repository.js";

/** The id that git would give these bytes, so that they compare with commits without a read. */
export function blobId(repo: Repository, content: Buffer): string {
  return objectId(repo, "blob", content);
}

export function objectId(repo: Repository, type: "blob" | "tree", content: Buffer): string {
  const hash = createHash(repo.layout.objectFormat);
  return hash.update(`${type} ${content.length}\0`).update(content).digest("hex");
}
