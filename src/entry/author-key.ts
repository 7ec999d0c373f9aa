import type { Repository } from "../git/repository.js";
import { sha256 } from "../support/hash.js";

/** The name of an author's shared ref. */
export function authorKey(email: string): string {
  return sha256(email.trim().toLowerCase()).slice(0, 16);
}

/** The user's key: the one pinned at the first push, else the one that their address gives. */
export function ownAuthorKey(repo: Repository): string {
  return repo.config.text("checkpoint.authorKey") ?? authorKey(repo.author().email);
}
