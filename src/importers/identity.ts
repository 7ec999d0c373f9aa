import { derivedId } from "../entry/id.js";
import type { Person } from "../git/repository.js";

/** The same author and content always give the same id. */
export function importedId(format: string, { name, email }: Person, content: string): string {
  return derivedId(format, email.trim().toLowerCase() || name, content);
}
